"""Play a schedule against launches that follow a script, with no process and no socket."""

import json
from email.message import Message
from threading import Event
from unittest import mock

from project.lab.faults.launch import Program
from project.lab.faults.play import play
from project.lab.faults.schedules import Deliver, Schedule
from project.lab.faults.server import Incoming
from project.lab.trial.trial import judge_of


class Request(Incoming):
    def answer(self, response):
        pass


def http(method, target, body=None, key=""):
    headers = Message()
    headers["Idempotency-Key"] = key
    content = json.dumps(body).encode()
    return Request("museum", None, Event(), method, target, headers, content, "HTTP/1.1")


class Scripted:
    output, waited, seconds, exit_code, servers = "", 0, 20, 0, ()

    def __init__(self, requests):
        self.requests = iter(requests)

    def next(self, patience):
        return next(self.requests, "exit")

    def kill(self, *_):
        self.requests = iter(())

    limit_writes = wait_for_anything = kill

    def serve(self, servers):
        pass


def played(*story, **setup):
    """The story is a schedule's steps, with each launch's requests after its Deliver."""
    steps, scripts = [], []
    for part in story:
        if isinstance(part, Request):
            scripts[-1].append(part)
        else:
            steps.append(part)
            scripts += [[]] * isinstance(part, Deliver)
    with mock.patch("project.lab.faults.play.Launch", side_effect=map(Scripted, scripts)):
        new_museum = judge_of(Program([], environment={})).new_subject
        return play(new_museum, Schedule("test", "A test", steps, setup), Event())
