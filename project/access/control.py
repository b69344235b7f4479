"""Every step of a run passes through `Control.take`, whoever chose it.

The receipt is the run's whole state, and only Control changes it. A loop is just this:

    while control.running:
        step = control.take(tool, arguments)

Nothing here raises to end a run. A rule that says no gives a Halt, and `conclude` records it.
"""

import json
from collections.abc import Sequence

from project.access import receipts
from project.access.contracts import Halt, Repairable, Stale, halt
from project.access.reasons import Reason
from project.access.receipts import Json, OpenCall, Step
from project.access.tools import Tools
from project.models.cost import Metered, Purse
from project.models.seam import TRUNCATION_ADVICE, Message, Model, ModelError, Outcome, Reply, Tool

WRITE = "apply_restore"
UNFINISHED = "interrupted: the run died before this step's outcome was saved."


class Control:
    """One sitting of a run: from its start or a resume, until it ends or pauses."""

    def __init__(self, tools: Tools, model: Model) -> None:
        self.tools, self.model, self.receipt = tools, model, tools.receipt
        self.spent, self.budget = self.receipt.spent, self.receipt.budget
        self.ending: Halt | None = None
        self._shown: list[Step] = []  # what this sitting has already told the chooser
        self._last_tick = tools.clock()  # Time between sittings is not counted.

    @property
    def running(self) -> bool:
        return self.ending is None

    def take(self, tool: str, arguments: object) -> Step:
        """Take one step. It holds a result or an error; `running` says if another may follow."""
        step: Step = {"tool": tool, "arguments": arguments, "error": UNFINISHED}

        # 1. Check. A write needs a second step, for reading it back.
        if refusal := self.ending or self._over_budget(steps=2 if tool == WRITE else 1):
            self.conclude(refusal)
            return {**step, "error": f"{refusal.reason}: {refusal}"}

        # 2. Charge, and save what is about to be done. A crash can then hide nothing.
        self.spent.steps += 1
        self.receipt.steps.append(step)
        self.save()

        # 3. Call.
        outcome = self.tools.attempt(tool, arguments)
        if tool != WRITE:
            outcome = self._charge_for_output(outcome)

        # 4. Record.
        self.receipt.record(step, outcome, remember=tool != WRITE)

        # 5. Decide.
        self.conclude(self._decide(step, outcome))
        return step

    def ask_model(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply | None:
        """One model call, under the same budgets. None means that the run has ended."""
        if refusal := self.ending or self._over_budget(steps=1):
            self.conclude(refusal)
            return None
        purse = Purse(self.budget.max_cost, self.spent.cost)

        def charge() -> None:  # Metered has just reserved the most that the call could cost.
            self.spent.cost = purse.spent
            self.spent.model_calls += 1
            self.receipt.open_call = OpenCall(self.tools.clock(), self.model.bundle.timeout)
            self.save()

        model = Metered(self.model, self.budget.prices, purse, charge)
        try:
            reply = model.complete(system, messages, tools)
            problem = _unusable(reply)
        except ModelError as error:
            problem = halt(error.status, str(error))
        finally:
            self.spent.cost, self.receipt.open_call = purse.spent, None
        self.conclude(problem)
        return None if problem else reply

    def end(self, reason: Reason, detail: str) -> None:
        """For a loop that has nothing more to try."""
        self.conclude(halt(reason, detail))

    def after_waiting(self) -> None:
        """For a loop that stands idle between steps. Waiting is not work, and is not charged."""
        self._last_tick = self.tools.clock()

    def keep_reading(self, reading: Json) -> None:
        """The baseline pays for its one model call once, however often it is resumed."""
        self.receipt.reading = reading

    def begin(self) -> None:
        """Take the run over, and trust nothing that an earlier sitting saw. Looking is free."""
        if not self.receipt.resumable:
            self.ending = Halt(self.receipt.status, self.receipt.reason, self.receipt.detail)
            return
        self.receipt.reopen(now=self.tools.clock())
        self.save()  # The revision moves on, so an earlier sitting can no longer write.
        if self.tools.has_written():  # It died between its write and its report.
            self.receipt.record_the_write(self.tools.written_record())
            self.conclude(self._read_back())
        else:
            self.conclude(self._look_again())

    def conclude(self, ending: Halt | None) -> None:
        """Save, with the ending if there is one. The first ending stands."""
        if not self.running:
            return
        if ending:
            self.ending = ending
            self.receipt.end(ending.status, ending.reason, str(ending))
            self.receipt.after = self.tools.current_record()
        self.save()

    def save(self) -> None:
        now = self.tools.clock()
        self.spent.seconds += max(now - self._last_tick, 0)
        self._last_tick = now
        receipts.save(self.tools.world, self.receipt)

    def _over_budget(self, steps: int) -> Halt | None:
        spent, budget = self.spent, self.budget
        seconds = spent.seconds + max(self.tools.clock() - self._last_tick, 0)
        if spent.steps + steps > budget.max_steps:
            return halt(Reason.STEP_BUDGET, "Too few steps are left.")
        if seconds >= budget.max_seconds:
            return halt(Reason.TIME_BUDGET, "No time is left.")
        if spent.output_bytes >= budget.max_output_bytes:
            return halt(Reason.OUTPUT_BUDGET, "No room is left for tool output.")
        if budget.max_cost is not None and spent.cost > budget.max_cost:
            detail = "The provider billed more than was reserved, and the cost cap is now passed."
            return halt(Reason.COST_BUDGET, detail)
        return None

    def _charge_for_output(self, outcome: Json | Halt) -> Json | Halt:
        size = 0 if isinstance(outcome, Halt) else len(json.dumps(outcome))
        if self.spent.output_bytes + size > self.budget.max_output_bytes:
            return halt(Reason.OUTPUT_BUDGET, "A tool's output did not fit, and was discarded.")
        self.spent.output_bytes += size
        return outcome

    def _decide(self, step: Step, outcome: Json | Halt) -> Halt | None:
        """How the run ends after this step, or None if it goes on."""
        # A write whose reply was lost has still happened, so ask the store as well.
        if step["tool"] == WRITE and ("result" in step or self.tools.has_written()):
            return self._read_back()
        if isinstance(outcome, Stale):  # The chooser must inspect and propose afresh.
            self.receipt.forget_from("inspect_access")
            self._shown.clear()
            return None
        if isinstance(outcome, Repairable) and self.spent.repairs == 0:
            self.spent.repairs += 1
            return None
        if isinstance(outcome, Halt):
            return outcome
        if step in self._shown:
            return halt(Reason.NO_PROGRESS, f"{step['tool']} was repeated, and showed nothing new.")
        self._shown.append(step)
        return self._judge_what_is_known()

    def _judge_what_is_known(self) -> Halt | None:
        record, approval = self.receipt.result("inspect_access"), self.tools.approval
        if record and self.tools.approval_is_used():
            return halt(Reason.APPROVAL_USED, "That approval was used by another run.")

        if record.get("status") == "active":
            # Nobody will see a proposal on this path, so the model's choice is not enough.
            if not self.tools.request_points_to(record["resource"]):
                detail = f"{record['resource']} is active. Is that the one resource that you mean?"
                return halt(Reason.AMBIGUOUS_RESOURCE, detail)
            return halt(Reason.ALREADY_RESTORED, f"{record['resource']} is active.")

        if self.receipt.proposal:
            replaced = self.receipt.replaced_digests()
            if replaced and (approval is None or approval.proposal_digest in replaced):
                return halt(Reason.STALE_STATE, "Things changed. Approve afresh.")
            if approval is None:
                return halt(Reason.APPROVAL_MISSING, "The proposal needs approval.")
        return None

    def _look_again(self) -> Halt | None:
        for tool, old in list(self.receipt.seen.items()):
            if tool not in self.receipt.seen:  # It rested on a result that has just changed.
                break
            step: Step = {"tool": tool, "arguments": old["arguments"], "free": True}
            self.receipt.steps.append(step)
            outcome = self.tools.attempt(tool, old["arguments"])
            self.receipt.record(step, outcome)
            if isinstance(outcome, Halt):
                return outcome
        return self._judge_what_is_known()

    def _read_back(self) -> Halt:
        """A tool's "done" is a claim. Only the record counts, and no budget can skip reading it."""
        inspection = self.receipt.seen["inspect_access"]
        step: Step = {"tool": "inspect_access", "arguments": inspection["arguments"]}
        self.receipt.steps.append(step)
        record = self.tools.attempt("inspect_access", inspection["arguments"])
        self.receipt.record(step, record, remember=False)
        if isinstance(record, Halt):
            step["free"] = True  # The step that was kept for it is still there for a resume.
            return halt(Reason.WRITE_UNVERIFIED, "The write could not be read back. Resume.")

        self.spent.steps += 1
        expected = inspection["result"]["version"] + 1
        changed_since = self.tools.has_written() and record["version"] > expected
        if record["status"] == "active" and (record["version"] == expected or changed_since):
            return halt(Reason.RESTORED, "The record was read back, and is active.")
        if changed_since:
            return halt(Reason.REVOKED_AGAIN, "It was restored, but has since been revoked again.")
        return halt(Reason.FALSE_SUCCESS, "The write said done, but the record disagrees.")


def _unusable(reply: Reply) -> Halt | None:
    if reply.outcome is Outcome.TRUNCATED:
        return halt(Reason.TRUNCATED, f"The model's reply was cut short. {TRUNCATION_ADVICE}")
    if reply.outcome is Outcome.REFUSED:
        return halt(Reason.REFUSED, "The model refused to reply.")
    if not reply.calls and not reply.text.strip():
        return halt(Reason.EMPTY_REPLY, "The model's reply was blank.")
    return None
