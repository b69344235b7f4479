"""Play a schedule against launches that follow a script, with no process and no socket."""

import json
from email.message import Message
from threading import Event
from typing import NamedTuple
from unittest import mock

from project.lab.faults.launch import Program
from project.lab.faults.play import play
from project.lab.faults.schedules import Deliver, Schedule
from project.lab.faults.server import Http
from project.lab.trial.trial import judge_of


def http(method, target, body=None, key=""):
    headers = Message()
    headers["Idempotency-Key"] = key
    return Http("museum", method, target, headers, json.dumps(body).encode())


class Incoming(NamedTuple):
    http: Http
    hung_up: Event = Event()

    def answer(self, response):
        pass


class Scripted:
    output, waited, seconds, exit_code = "", 0, 20, 0

    def __init__(self, requests):
        self.requests = iter(requests)

    def next(self, patience):
        return next(map(Incoming, self.requests), "exit")

    def kill(self, *_):
        self.requests = iter(())

    limit_writes = wait_for_anything = kill

    def serve(self, listeners):
        pass


def played(*story, **setup):
    """The story is a schedule's steps, with each launch's requests after its Deliver."""
    steps, scripts = [], []
    for part in story:
        if isinstance(part, Http):
            scripts[-1].append(part)
        else:
            steps.append(part)
            scripts += [[]] * isinstance(part, Deliver)
    with mock.patch("project.lab.faults.play.Launch", side_effect=map(Scripted, scripts)):
        new_museum = judge_of(Program([], environment={})).new_subject
        return play(new_museum, Schedule("test", "A test", steps, setup), Event())
