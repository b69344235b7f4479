"""The user's agent and services as a subject: it acts as the queue, and compares at the end."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from http.client import responses
from pathlib import Path
from threading import Event as Flag
from typing import NamedTuple
from urllib.parse import urlsplit

from project.lab.crashtest import verdicts
from project.lab.crashtest.doubles import BadSetup, Doubles
from project.lab.crashtest.effects import Effects
from project.lab.crashtest.faults import TWICE
from project.lab.crashtest.file import Crashtest
from project.lab.crashtest.hiding import Secrets
from project.lab.crashtest.rows import Made, in_words
from project.lab.crashtest.summary import key_in_words, summarise
from project.lab.crashtest.tcp import CLOSE
from project.lab.crashtest.traffic import Traffic
from project.lab.crashtest.verdicts import Baseline, Status, endings, is_acknowledged, summary_of
from project.lab.faults.history import Breach, Event, Kind, Letters
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Change, Json
from project.lab.faults.server import Http, Response
from project.lab.faults.subject import Ending, Reply, Request

LEASE_SECONDS = 5.0
SETTLE_SECONDS = 0.5  # for a service that answers first, and does the work a moment later
WHY = {
    Status.CHANGED: "If a field may rightly differ, list the others in the effect's fields.",
    Status.LOST: "Yet it exited 0, so a queue would not deliver the job again.",
    Status.STUCK: "Each later delivery failed, though the request has a key and is safe to repeat."
    " If a lock of the agent's runs out in time, give its seconds as `lease`.",
    Status.GAVE_UP: "It said so by its exit code.",
}


class Plan(NamedTuple):
    test: Crashtest
    baseline: Baseline | None = None  # None while the clean runs are being played
    varies_from: int | None = None  # the first launch for which the model answers differently
    watches: bool = True  # Read the rows round each request, to tell which one made what.
    lingers: bool = False  # Wait after each write, in case its effect is slow to show.

    @contextmanager
    def subject(self, setup: Json, state: Path, cancelled: Flag) -> Iterator["OwnAgent"]:
        secrets = Secrets()
        secrets.learn_settings(self.test.settings())
        try:
            with ExitStack() as cleanup:
                doubles = Doubles(self.test, state, cleanup, cancelled)
                traffic = Traffic(self.test, doubles, secrets, self.varies_from)
                yield OwnAgent(self, doubles, cleanup.enter_context(closing(traffic)), secrets)
        except BadSetup as error:
            raise BadSetup(secrets.hide(error.trouble), secrets.hide(error.output)) from None


class OwnAgent:
    setting = ""

    def __init__(self, plan: Plan, doubles: Doubles, traffic: Traffic, secrets: Secrets) -> None:
        self._plan, self._doubles, self._traffic, self._secrets = plan, doubles, traffic, secrets
        self.addresses = traffic.readers
        self._effects, self._letter = Effects(plan.test, doubles), Letters()
        self._sent: list[Http] = []  # kept out of the history, which outlives the schedule
        self._history: list[Event] = []
        self._final: dict[str, Made] | None = None  # the effects at an exit 0 that came too soon
        self._launch, self._is_over, self._when = 0, False, ""
        lease = plan.test.lease or LEASE_SECONDS
        self._pauses = [0, lease / 5, lease * 4 / 5]  # before each delivery that a schedule lacks
        traffic.passages = None if plan.baseline else []

    # The queue.

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json] | None:
        self._launch = launch
        if is_a_copy and not self._is_over:
            return "starts, as a second copy", {}
        if self._is_over or is_acknowledged(self._history):
            # A queue would stop here, so no later delivery may make good what is missing.
            self._is_over = self._is_over or TWICE in self._plan.test.skip or self._is_wrong()
        if self._is_over:
            return None
        return "starts" if launch == 1 else f"starts: the job is delivered again{self._when}", {}

    def delivers_again(self, history: list[Event]) -> bool:
        """A job that has failed gets more deliveries, and time for a dead launch's lease to end."""
        baseline = self._plan.baseline
        codes = [ending.data.get("code") for ending in endings(history)]
        if not (baseline and self._pauses) or codes[-1:] == [0]:
            return False
        if pause := self._pauses.pop(0):
            status = verdicts.judge(history, None, baseline.mismatches(self._made()), baseline)
            if status is not Status.STUCK and not self._plan.test.lease:
                return False
            self._doubles.wait(pause)
            self._when = f", {pause:g} s later"
        return True

    def program(self, urls: Mapping[str, str]) -> Program:
        test, doubles, values, ports = self._plan.test, self._doubles, {}, {}
        for name, url in urls.items():
            address, path = url.removeprefix("http://"), urlsplit(doubles.urls[name]).path
            values[name] = address if test.services[name].is_tcp else url + path
            ports[doubles.addresses[name][1]] = int(address.partition(":")[2])
        self._traffic.ports[self._launch] = ports
        return test.program(test.run, {**values, "state": str(doubles.state)})

    def check(self, history: list[Event]) -> None:
        self._history = history
        if history[-1].kind in (Kind.END, Kind.KILL):
            self._traffic.hang_up(history[-1].launch)

    # The services.

    def name(self, launch: int, http: Http) -> Request:
        self._secrets.learn(http.headers.items())
        summary = summarise(http._replace(target=self._secrets.hide_in_a_path(http.target)))
        text = "" if http.method == CLOSE else summary.in_words()
        if summary.might_write and not (summary.is_a_turn or summary.asks_a_model):
            text += f", {key_in_words(summary, self._letter)}"
        shape = re.sub(rb"[^A-Za-z]", b"", http.body[:200])[:24] if summary.is_a_turn else None
        data = {"summary": summary, "number": len(self._sent), "shape": shape}
        self._sent.append(http)
        words = self._plan.baseline.words if self._plan.baseline else ()
        return Request(summary.name(words), http.address, text, data)

    def serve(self, request: Event) -> Reply:
        http, plan = self._sent[request.data["number"]], self._plan
        if not plan.watches:
            return self._traffic.pass_on(request, http, must_land=request.fault is not None)
        before = self._effects.rows()
        reply = self._traffic.pass_on(request, http, must_land=True)
        if reply.data.get("went_on"):
            return reply
        if plan.lingers and summary_of(request).might_write:
            self._doubles.wait(SETTLE_SECONDS)
        made = self._effects.made_since(before)
        effect = ", ".join(filter(None, (self._landing(name, made[name]) for name in made)))
        return replace(reply, data={"made": made}, effect=effect)

    def _landing(self, effect: str, made: Made) -> str:
        baseline = self._plan.baseline
        rows = made.on(baseline.effects[effect].fields_for(made) if baseline else made.fields())
        if not rows:
            return ""
        first = in_words(next(iter(rows)), self._secrets.hide_in_a_row).replace("[]", "a row")
        return f"{effect}: {first}" + (f" and {rows.total() - 1} more" if rows.total() > 1 else "")

    def refuse(self, status: int) -> Response:
        """In the form that most SDKs can read."""
        message = responses.get(status, "Error")
        error = {"type": "rate_limit_error" if status == 429 else "api_error", "message": message}
        response = Response.of(status, {"error": error, "message": message})
        response.headers.extend([("Retry-After", "0")] if status == 429 else [])
        return response

    def hide(self, text: str) -> str:
        return self._secrets.hide(text)

    def promise(self, request: Event) -> Reply:
        raise ValueError("a user's service cannot be made to promise")

    def change(self, change: Change) -> tuple[str, Json]:
        raise ValueError("a user's service cannot be changed")

    # The verdict.

    def _made(self) -> dict[str, Made]:
        """If a row may still be on its way, after a moment's wait."""
        baseline, effects = self._plan.baseline, self._effects
        made = effects.made_since(effects.first)
        if baseline:
            is_short = any(mismatch.missing for mismatch in baseline.mismatches(made))
        else:
            is_short = not all(each.fields() for each in made.values())
        if not (is_short or self._plan.lingers):
            return made
        self._doubles.wait(SETTLE_SECONDS)
        must_work = not baseline and is_acknowledged(self._history)
        return effects.made_since(effects.first, must_work)

    def _is_wrong(self) -> bool:
        """What was missing at an exit 0 is judged as it was then, though it may yet land late."""
        baseline, made = self._plan.baseline, self._made()
        if baseline and any(mismatch.missing for mismatch in baseline.mismatches(made)):
            self._final = made
        return self._final is not None

    def finish(self, history: list[Event], breach: Breach | None) -> Ending:
        self._doubles.require_alive()
        self._traffic.require_within_limits()
        baseline, note = self._plan.baseline, self.hide(str(breach or ""))
        state: Json = {"note": note, "varied": self._traffic.has_varied}
        made = self._final or self._made()
        if baseline is None:
            return Ending(breach, {**state, "made": made, "traffic": self._traffic.passages}, [])

        wrong, counts = baseline.mismatches(made), baseline.counts(made)
        status = verdicts.judge(history, breach, wrong, baseline)
        said = []
        for each in wrong:
            usual = baseline.counts()[each.effect]
            said.append(f"{each.effect}: {counts[each.effect]}, where a clean run makes {usual}.")
            said += each.in_words(self._secrets.hide_in_a_row)
        said = [*(said or ["The effects are those of a clean run."]), note or WHY.get(status, "")]
        detail = " ".join(said).strip()
        findings = [(str(status), detail)]
        blamed = endings(history)[-1:] if not breach else []
        for each in [each for each in wrong if each.extra][:1]:
            blamed = verdicts.to_blame(history, each)
            if repeat := verdicts.the_repeat(history, each, self._letter):
                findings.append(("two writes", repeat))
        failure = Breach(status, detail, blamed[-1] if blamed else None)
        state |= {"status": status, "effects": counts, "detail": detail}
        return Ending(failure if status in verdicts.FAILURES else None, state, findings)
