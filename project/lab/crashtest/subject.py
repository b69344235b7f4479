"""The user's agent and services as a subject: it passes requests on, and counts at the end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from pathlib import Path
from threading import Event as Flag
from typing import NamedTuple
from urllib.parse import urlsplit

from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.effects import Effects
from project.lab.crashtest.faults import TWICE
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.hiding import Secrets
from project.lab.crashtest.reading import key_in_words, read
from project.lab.crashtest.relay import Relay
from project.lab.crashtest.verdicts import Counts, Status, ending, the_repeat
from project.lab.faults.history import Breach, Event, Kind, Letters
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Change, Json, Lands
from project.lab.faults.server import MAX_BODY_BYTES, Http
from project.lab.faults.subject import Ending, Reply, Request

STREAM_SECONDS = 5  # the longest wait for a reply to end, to be sure that its request has landed
EARLY_EXIT = "It exited 0 with work undone. A queue would not have delivered the job again."


class Plan(NamedTuple):
    test: Crashtest
    # What the clean runs showed. While they are being played, there is nothing.
    clean: Counts
    words: set[str]  # the parts of paths that both used
    watches: bool  # Count round each request, which is slower, to tell which one made what.

    @contextmanager
    def subject(self, setup: Json, state: Path, cancelled: Flag) -> Iterator["OwnAgent"]:
        secrets = Secrets()
        secrets.learn_settings([*self.test.run.env.items(), *self.test.inherited.items()])
        try:
            with ExitStack() as cleanup:
                agent = OwnAgent(self, Doubles(self.test, state, cleanup, cancelled), secrets)
                cleanup.callback(agent.hang_up)
                yield agent
        except BadSetup as error:
            raise BadSetup(secrets.hide(str(error))) from None


class OwnAgent:
    setting = ""

    def __init__(self, plan: Plan, doubles: Doubles, secrets: Secrets) -> None:
        self.addresses: Sequence[str] = list(doubles.urls)
        self._plan, self._doubles, self._secrets = plan, doubles, secrets
        self._effects, self._letter = Effects(plan.test, doubles), Letters()
        self._sent: list[Http] = []  # kept out of the history, which outlives the schedule
        self._relays: list[tuple[int, Relay]] = []  # by launch
        self._has_succeeded = self._has_left_early = False

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json] | None:
        if is_a_copy:
            return "starts, as a second copy", {}
        if self._has_succeeded and TWICE in self._plan.test.skip:
            return None
        return "starts" if launch == 1 else "starts: the job is delivered again", {}

    def program(self, urls: Mapping[str, str]) -> Program:
        own = {name: url + urlsplit(self._doubles.urls[name]).path for name, url in urls.items()}
        test = self._plan.test
        return test.program(test.run, {**own, "state": str(self._doubles.state)})

    def name(self, launch: int, http: Http) -> Request:
        self._secrets.learn(http.headers.items())
        reading = read(http._replace(target=self._secrets.hide_in_a_path(http.target)))
        key = f", {key_in_words(reading, self._letter)}" if reading.might_write else ""
        data = {"reading": reading, "number": len(self._sent)}
        self._sent.append(http)
        return Request(reading.name(self._plan.words), http.address, reading.in_words() + key, data)

    def serve(self, request: Event) -> Reply:
        watches = self._plan.watches
        before = self._effects.made() if watches else {}
        relay = self._relay(request)
        if relay is None:
            return Reply(None, "the service closes the connection")
        # A reply may begin before the work is done. But a stream is not held up without need.
        is_a_call = request.data["reading"].call != ""
        if request.fault or (watches and (is_a_call or not relay.is_a_stream)):
            relay.is_over.wait(STREAM_SECONDS)
        after = self._effects.made() if watches else {}
        grew = [effect for effect in after if after[effect] > before[effect]]
        effect = ", ".join(f"{effect}: now {after[effect]}" for effect in grew)
        return Reply(relay.response, str(relay.response.status), {"grew": grew}, effect)

    def _relay(self, request: Event) -> Relay | None:
        http = self._sent[request.data["number"]]
        try:
            relay = Relay(self._doubles.addresses[http.address], http, self._plan.test.seconds)
        except (OSError, HTTPException) as error:
            self._doubles.require_alive(patience=0.2)
            if isinstance(error, ConnectionError) and not isinstance(error, ConnectionRefusedError):
                return None  # That is the service's own answer.
            trouble = f"the service {request.service} did not answer {request.text}: {error}"
            raise BadSetup(trouble) from None
        self._relays.append((request.launch, relay))
        self._secrets.learn(relay.response.headers)
        return relay

    def hang_up(self, launch: int | None = None) -> None:
        """A service sees a stream close when its reader has ended."""
        for reader, relay in self._relays:
            if launch in (None, reader):
                relay.close()

    def hide(self, text: str) -> str:
        return self._secrets.hide(text)

    def promise(self, request: Event) -> Reply:
        raise ValueError("a user's service cannot be made to promise")

    def change(self, change: Change) -> tuple[str, Json]:
        raise ValueError("a user's service cannot be changed")

    def check(self, history: list[Event]) -> None:
        event = history[-1]
        if event.kind not in (Kind.END, Kind.KILL):
            return
        self.hang_up(event.launch)
        self._has_succeeded = event.data.get("code") == 0
        was_refused = any(e.fault and e.fault.lands is Lands.NEVER for e in history)
        if self._has_succeeded and was_refused and event.launch == 1:
            made = self._effects.made()
            self._has_left_early = any(made[e] < usual for e, usual in self._plan.clean.items())

    def finish(self, history: list[Event], breach: Breach | None) -> Ending:
        self._doubles.require_alive()
        if any(relay.is_too_large for _, relay in self._relays):
            raise BadSetup(f"a service's reply was over the limit of {MAX_BODY_BYTES:,} bytes")
        clean = self._plan.clean
        made = self._effects.made(must_work=self._has_succeeded and not clean)
        result = ending(history, breach, made, clean)
        state, findings = result.state, result.findings
        if self._has_left_early and state["status"] is Status.PASSED:
            state["note"] = EARLY_EXIT
        if state["more"] and (repeat := the_repeat(history, state["more"][0], self._letter)):
            findings.append(("two writes", repeat))
        if state["note"]:
            findings.append(("note", state["note"]))
        return result
