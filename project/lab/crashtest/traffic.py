"""The judge's subject: the user's agent, with the lab between it and its services.

Each request is passed on as it was sent. Only links and a model's answers are changed.
"""

import re
import socket
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from http.client import HTTPException
from pathlib import Path
from threading import Event as Flag
from urllib.parse import urlsplit

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.effects import Effects
from project.lab.crashtest.faults import ASKED_AGAIN
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.model import Variation
from project.lab.crashtest.relay import Relay
from project.lab.crashtest.rows import Made
from project.lab.crashtest.summary import key_in_words, summarise, summary_of
from project.lab.crashtest.tcp import CLOSE, MOST_TURNS, OPEN, Turn, Wire, read_turns
from project.lab.faults.history import Event, Kind, Letters, Played
from project.lab.faults.judge import Judge, workers
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Json
from project.lab.faults.server import HOST, MAX_BODY_BYTES, Incoming, Response, Server
from project.lab.faults.subject import Reply, Subject

STREAM_SECONDS = 5  # the longest wait for a reply to end, to be sure that its request has landed
SETTLE_SECONDS = 0.5  # for a service that answers first, and does the work a moment later
# This machine, however it is spelled, and a port.
LINK = re.compile(rb"(?:127\.\d+\.\d+\.\d+|localhost|0\.0\.0\.0|\[::1?\]):(\d+)")


def judge_of(test: Crashtest, new_traffic: Callable[[Doubles], "Traffic"]) -> Judge:
    @contextmanager
    def subject(setup: Json, state: Path, cancelled: Flag) -> Iterator[Traffic]:
        with ExitStack() as cleanup:
            doubles = Doubles(test, state, cleanup, cancelled)
            try:
                doubles.start()
                yield new_traffic(doubles)
            except BadSetup as error:
                raise BadSetup(*map(doubles.secrets.hide, [error.trouble, error.output])) from None

    is_shared = any(service.url for service in test.services.values())
    return Judge(subject, at_once=1 if is_shared else workers())


class Traffic(Subject):
    def __init__(self, doubles: Doubles, true_answers: int, lingers: bool) -> None:
        self.doubles, self.test, self.secrets = doubles, doubles.test, doubles.secrets
        self.effects, self.letter = Effects(doubles), Letters()
        self.history: list[Event] = []
        self.words: Collection[str] = ()  # those of a path that may be part of a request's name
        self.lingers = lingers  # Wait after each write, in case its effect is slow to show.
        self.variation, self._true_answers = Variation(), true_answers  # for this many launches
        self._ports: dict[int, dict[int, int]] = {}  # by launch: the lab's for each service's own
        self._open: dict[int, list[Relay | Wire]] = defaultdict(list)  # by launch

    def servers(self) -> list[Server]:
        return [
            Server(name, read_turns, MOST_TURNS) if service.is_tcp else Server(name)
            for name, service in self.test.services.items()
        ]

    def program(self, launch: int, ports: Mapping[str, int]) -> Program:
        self._ports[launch] = {self.doubles.addresses[name][1]: ports[name] for name in ports}
        urls = {}
        for name, service in self.test.services.items():
            address, path = f"{HOST}:{ports[name]}", urlsplit(service.url).path
            urls[name] = address if service.is_tcp else f"http://{address}{path}"
        return self.doubles.program(self.test.run, urls)

    def name(self, launch: int, call: Incoming) -> Event:
        summary = summarise(call, self.secrets)
        text = "" if call.method == CLOSE else summary.in_words()
        if summary.is_a_write and not summary.is_a_turn:
            text += f", {key_in_words(summary, self.letter)}"
        name = summary.name(self.words)
        return Event(Kind.REQUEST, launch, text, {"summary": summary}, name, call.service)

    def check(self, history: list[Event]) -> None:
        """A service sees its connections close when their client has ended."""
        self.history = history
        if history[-1].kind in (Kind.END, Kind.KILL):
            for connection in self._open[history[-1].launch]:
                connection.close()

    def finish(self, played: Played) -> None:
        self.doubles.require_alive()
        opened = [each for connections in self._open.values() for each in connections]
        if any(isinstance(each, Relay) and each.is_too_large for each in opened):
            raise BadSetup(f"a service's reply was over the limit of {MAX_BODY_BYTES:,} bytes")
        played.outputs = list(map(self.secrets.hide, played.outputs))

    def hear(self, reply: bytes) -> None:
        """A service has said this, in answer to a write."""

    def watch(self, request: Event, call: Incoming) -> tuple[Reply, dict[str, Made]]:
        """Pass it on, and read the rows before and after, to tell what this one request made."""
        before = self.effects.rows()
        reply = self.pass_on(request, call, must_land=True)
        if reply.data.get("went_on"):  # Then the agent may have made a row in another way.
            return reply, {}
        if self.lingers and summary_of(request).might_write:
            self.doubles.wait(SETTLE_SECONDS)
        return reply, self.effects.made_since(before)

    def pass_on(self, request: Event, call: Incoming, must_land: bool) -> Reply:
        """With `must_land`, wait for the reply's end. It may begin before the work is done."""
        try:
            if not isinstance(call, Turn):
                return self._relay(request, call, must_land)
            if call.method == OPEN:
                call.wire.open(self._connect(call), self.hear)
                self._keep(request.launch, call.wire)
            went_on = call.method == OPEN or call.wire.send(call, must_land)
            return Reply(Response(0, [], b""), data={"went_on": went_on})  # Its wire replies.
        except (OSError, HTTPException) as error:
            self.doubles.require_alive(patience=0.2)
            if isinstance(error, ConnectionError) and not isinstance(error, ConnectionRefusedError):
                return Reply(None, "the service closes the connection")  # That is its own answer.
            trouble = f"the service {request.service} did not answer {request.text}: {error}"
            raise BadSetup(trouble) from None

    def _relay(self, request: Event, call: Incoming, must_land: bool) -> Reply:
        summary, times = summary_of(request), request.launch - self._true_answers
        varies = summary.asks_a_model and times > 0 and ASKED_AGAIN not in self.test.skip
        if summary.asks_a_model:
            del call.headers["Accept-Encoding"]  # A compressed reply could not be varied.
            call = replace(call, body=self.variation.undo(call.body))
        relay = Relay(self._connect(call), call)
        self._keep(request.launch, relay)
        self.secrets.learn(relay.headers)
        if not relay.is_a_stream or varies or (must_land and summary.might_write):
            relay.is_over.wait(STREAM_SECONDS)

        response = relay.response(partial(_relinked, self._ports[request.launch]))
        if summary.is_a_write:
            self.hear(response.body)
        if varies and response.body:
            body, changes = self.variation.vary(response.body, call.body, times)
            if changes:
                response = Response.whole(response.status, response.headers, body)
                return Reply(response, f"{response.status}, asked again: {', '.join(changes)}")
        return Reply(response, str(response.status))

    def _connect(self, call: Incoming) -> socket.socket:
        return socket.create_connection(self.doubles.addresses[call.service], self.test.seconds)

    def _keep(self, launch: int, connection: Relay | Wire) -> None:
        self._open[launch].append(connection)
        self.doubles.cleanup.callback(connection.close)


def _relinked(ports: Mapping[int, int], content: bytes) -> bytes:
    """A link to a service would lead round the lab."""

    def through_the_lab(link: re.Match[bytes]) -> bytes:
        port = ports.get(int(link[1][:6]))
        return f"{HOST}:{port}".encode() if port else link[0]

    return LINK.sub(through_the_lab, content)
