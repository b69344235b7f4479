"""Pass an agent's requests on to its services. Only links and a model's answers are changed."""

import re
from collections.abc import Mapping
from http.client import HTTPException

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.hiding import Secrets
from project.lab.crashtest.model import Variation
from project.lab.crashtest.relay import Relay
from project.lab.crashtest.rows import Passage
from project.lab.crashtest.summary import content_of
from project.lab.crashtest.tcp import CLOSE, OPEN, Wire, Wires
from project.lab.crashtest.verdicts import summary_of
from project.lab.faults.history import Event
from project.lab.faults.server import HOST, MAX_BODY_BYTES, Http, HttpReader, Read, Response
from project.lab.faults.subject import Reply

STREAM_SECONDS = 5  # the longest wait for a reply to end, to be sure that its request has landed
TURN_SECONDS = 1  # the same for a turn, which may have no reply
# This machine, however it is spelled, and a port.
LINK = re.compile(rb"(?:127\.\d+\.\d+\.\d+|localhost|0\.0\.0\.0|\[::1?\]):(\d+)")


class Traffic:
    def __init__(
        self, test: Crashtest, doubles: Doubles, secrets: Secrets, varies_from: int | None
    ) -> None:
        self._test, self._doubles, self._secrets = test, doubles, secrets
        self._variation, self._varies_from = Variation(), varies_from  # a launch's number
        self.has_varied = False
        self.passages: list[Passage] | None = None  # kept only if a list is put here
        self.ports: dict[int, dict[int, int]] = {}  # by launch: the lab's for each service's own
        self._wires = Wires(lambda reply: self._note(False, reply))
        self._open: list[tuple[int, Relay | Wire]] = []  # with the launch of each
        self.readers: Mapping[str, Read] = {
            name: self._wires.read if service.is_tcp else HttpReader
            for name, service in test.services.items()
        }

    def pass_on(self, request: Event, http: Http, must_land: bool) -> Reply:
        """With `must_land`, wait for the reply's end. It may begin before the work is done."""
        summary = summary_of(request)
        if summary.might_write and not summary.asks_a_model and self.passages is not None:
            self._note(True, content_of(http))
        try:
            if summary.is_a_turn:
                return self._turn(request, http, must_land)
            return self._request(request, http, must_land)
        except (OSError, HTTPException) as error:
            self._doubles.require_alive(patience=0.2)
            if isinstance(error, ConnectionError) and not isinstance(error, ConnectionRefusedError):
                return Reply(None, "the service closes the connection")  # That is its own answer.
            trouble = f"the service {request.service} did not answer {request.text}: {error}"
            raise BadSetup(trouble) from None

    def hang_up(self, launch: int) -> None:
        """A service sees its connections close when their client has ended."""
        for client, connection in self._open:
            if client == launch:
                connection.close()

    def close(self) -> None:
        for connection in [*self._wires, *(connection for _, connection in self._open)]:
            connection.close()

    def require_within_limits(self) -> None:
        if any(isinstance(each, Relay) and each.is_too_large for _, each in self._open):
            raise BadSetup(f"a service's reply was over the limit of {MAX_BODY_BYTES:,} bytes")

    def _turn(self, request: Event, turn: Http, must_land: bool) -> Reply:
        wire = self._wires[int(turn.target)]
        heard = wire.heard
        if turn.method == OPEN:
            self._open.append((request.launch, wire))
        wire.send(self._doubles.addresses[turn.address], turn, self._test.seconds)
        if must_land and turn.method not in (OPEN, CLOSE):
            wire.has_replied.wait(TURN_SECONDS)
        # With no reply to wait for, the agent has gone on, and may have made a row another way.
        went_on = turn.method == OPEN or 0 < heard == wire.heard
        return Reply(Response(0, [], b""), data={"went_on": went_on})  # The wire holds the reply.

    def _request(self, request: Event, http: Http, must_land: bool) -> Reply:
        summary, changes = summary_of(request), list[str]()
        if summary.asks_a_model:
            del http.headers["Accept-Encoding"]  # A compressed reply could not be varied.
            http = http._replace(body=self._variation.undo(http.body))
        times = request.launch + 1 - self._varies_from if self._varies_from else 0
        varies = summary.asks_a_model and times > 0
        relay = Relay(self._doubles.addresses[http.address], http, self._test.seconds)
        self._open.append((request.launch, relay))
        self._secrets.learn(relay.headers)
        if not relay.is_a_stream or varies or (must_land and summary.might_write):
            relay.is_over.wait(STREAM_SECONDS)

        def relink(content: bytes) -> bytes:
            """A link to a service would lead round the lab."""
            ports = self.ports[request.launch]

            def through_the_lab(link: re.Match[bytes]) -> bytes:
                port = ports.get(int(link[1][:6]))
                return f"{HOST}:{port}".encode() if port else link[0]

            return LINK.sub(through_the_lab, content)

        def edit_whole(body: bytes) -> bytes:
            if varies:
                body, changes[:] = self._variation.vary(body, http.body, times)
            elif summary.might_write and not summary.asks_a_model:
                self._note(False, body)
            return body

        response = relay.response(relink, edit_whole)
        self.has_varied |= bool(changes)
        how = f", asked again: {', '.join(changes)}" if changes else ""
        return Reply(response, f"{response.status}{how}")

    def _note(self, is_sent: bool, content: bytes) -> None:
        if self.passages is not None:
            self.passages.append(Passage(is_sent, content))
