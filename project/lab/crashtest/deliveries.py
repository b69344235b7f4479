"""Deliver one job as a queue would, through a schedule's faults, and judge what it made."""

from dataclasses import replace

from project.lab.crashtest.doubles import Doubles
from project.lab.crashtest.faults import TWICE
from project.lab.crashtest.rows import Made, in_words
from project.lab.crashtest.traffic import SETTLE_SECONDS, Traffic
from project.lab.crashtest.verdicts import FAILURES, Baseline, Status, endings, the_repeat, to_blame
from project.lab.faults.history import Breach, Event, Played
from project.lab.faults.schedules import Json
from project.lab.faults.server import Incoming
from project.lab.faults.subject import Reply

LEASE_SECONDS = 5.0
WHY = {
    Status.CHANGED: "If a field may rightly differ, list the others in the effect's fields.",
    Status.LOST: "Yet it exited 0, so a queue would not deliver the job again.",
    Status.STUCK: "Each later delivery failed, though the request has a key and is safe to repeat."
    " If a lock of the agent's runs out in time, give its seconds as `lease`.",
    Status.GAVE_UP: "It said so by its exit code.",
}


class Deliveries(Traffic):
    def __init__(self, doubles: Doubles, baseline: Baseline, watches: bool) -> None:
        """To watch is slow. It lets the story say which request made which row."""
        super().__init__(doubles, true_answers=1, lingers=baseline.lingers)
        self._baseline, self._watches, self.words = baseline, watches, baseline.words
        self._final: dict[str, Made] | None = None  # the effects at an exit 0 that came too soon
        self._is_over, self._when = False, ""
        lease = self.test.lease or LEASE_SECONDS
        self._pauses = [0, lease / 5, lease * 4 / 5]  # before each delivery that a schedule lacks

    def begin(self, launch: int, given: Json, is_a_copy: bool) -> tuple[str, Json] | None:
        is_acknowledged = {ending.data.get("code") for ending in endings(self.history)} == {0}
        if is_acknowledged and not (is_a_copy or self._is_over):
            # A queue would stop here, so nothing later may make good what is missing now.
            if TWICE not in self.test.skip and self._is_short(made := self._made()):
                self._final = made
            self._is_over = TWICE in self.test.skip or self._final is not None
        if self._is_over:
            return None
        if is_a_copy:
            return "starts, as a second copy", {}
        return "starts" if launch == 1 else f"starts: the job is delivered again{self._when}", {}

    def delivers_again(self) -> bool:
        """A job that has failed gets more deliveries, and time for a dead launch's lease to end."""
        codes = [ending.data.get("code") for ending in endings(self.history)]
        if not self._pauses or codes[-1:] == [0]:
            return False
        if pause := self._pauses.pop(0):
            status = self._baseline.judge(self.history, self._made(), is_cut_short=False)
            if status is not Status.STUCK and not self.test.lease:
                return False
            self.doubles.wait(pause)
            self._when = f", {pause:g} s later"
        return True

    def serve(self, request: Event, call: Incoming) -> Reply:
        if not self._watches:
            return self.pass_on(request, call, must_land=request.fault is not None)
        reply, made = self.watch(request, call)
        said = []
        for effect, each in made.items():
            if rows := each.on(self._baseline.effects[effect].fields_for(each)):
                first = in_words(next(iter(rows)), self.secrets.hide_in_a_row)
                more = f" and {rows.total() - 1} more" if rows.total() > 1 else ""
                said.append(f"{effect}: {first.replace('[]', 'a row')}{more}")
        return replace(reply, data={"made": made}, effect=", ".join(said))

    def finish(self, played: Played) -> None:
        super().finish(played)
        made = self._final or self._made()
        cut_short = self.secrets.hide(str(played.breach or ""))  # by a hang, say
        status = self._baseline.judge(self.history, made, bool(cut_short))
        wrong = self._baseline.mismatches(made)
        said = [line for each in wrong for line in each.in_words(self.secrets.hide_in_a_row)]
        said = said or ["The effects are those of a clean run."]
        detail = " ".join([*said, cut_short or WHY.get(status, "")]).strip()
        if played.schedule.faults and not played.fired and status not in FAILURES:
            status, detail = Status.NOT_REACHED, "The fault never fired."
        played.state = {"status": status, "effects": self._baseline.counts(made), "detail": detail}
        played.state["was_slow"] = bool(cut_short) or status is Status.STUCK

        played.findings, played.breach = [(str(status), detail)], None
        blamed = [] if cut_short else endings(self.history)
        if too_many := next((each for each in wrong if each.extra), None):
            blamed = to_blame(self.history, too_many)
            if repeat := the_repeat(self.history, too_many, self.letter):
                played.findings.append(("two writes", repeat))
        if status in FAILURES or (status is Status.GAVE_UP and self.test.is_strict):
            played.breach = Breach(status, detail, blamed[-1] if blamed else None)

    def _made(self) -> dict[str, Made]:
        """If a row may still be on its way, after a moment's wait."""
        made = self.effects.made_since(self.effects.first)
        if self.lingers or self._is_short(made):
            self.doubles.wait(SETTLE_SECONDS)
            made = self.effects.made_since(self.effects.first)
        return made

    def _is_short(self, made: dict[str, Made]) -> bool:
        return any(mismatch.missing for mismatch in self._baseline.mismatches(made))
