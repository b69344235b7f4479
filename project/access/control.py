"""Every step of a run passes through `Control.take`, whoever chose it.

The receipt is the run's whole state, and only Control changes it. A loop is just this:

    while control.running:
        step = control.take(tool, arguments)

The rules are in guards.py. Control asks them at five moments, and `conclude` records their Halt.
"""

import json
from collections.abc import Sequence

from project.access import receipts
from project.access.contracts import WRITE, Halt, Repairable, Stale, halt
from project.access.guards import GUARDS, Call, Guard, When, ask
from project.access.reasons import Reason, Status
from project.access.receipts import Json, OpenCall, Step
from project.access.tools import Tools
from project.models.cost import CostBudget, Metered
from project.models.seam import (
    Message,
    Model,
    ModelError,
    Reply,
    Tool,
    require_usable,
)

UNFINISHED = "interrupted: the process died or was stopped before this step's outcome was saved."


class Control:
    """One invocation of a run: from its start or a resume, until it ends or pauses."""

    def __init__(self, tools: Tools, model: Model, guards: Sequence[Guard] = GUARDS) -> None:
        self.tools, self.model, self.guards, self.receipt = tools, model, guards, tools.receipt
        self.spent, self.budget = self.receipt.spent, self.receipt.budget
        self.ending: Halt | None = None
        self._shown: list[Call] = []  # what this invocation has already told the chooser
        self._last_tick = tools.clock()  # Time between invocations is not counted.

    @property
    def running(self) -> bool:
        return self.ending is None

    def take(self, tool: str, arguments: object) -> Step:
        """Take one step. It holds a result or an error; `running` says if another may follow."""
        step: Step = {"tool": tool, "arguments": arguments, "error": UNFINISHED}
        call = Call(self.tools, tool, arguments, earlier=self._shown)

        # 1. Check the budgets.
        if refusal := self._check_budgets(call, {"tool": tool, "arguments": arguments}):
            self.receipt.record(step, refusal)
            return step

        # 2. Charge, and save what is about to be done. A crash can then hide nothing.
        self.spent.steps += 1
        self.receipt.steps.append(step)
        self.save()

        # 3. Call, between the guards on its arguments and those on its result.
        outcome = self._make(call)
        if tool != WRITE and not isinstance(outcome, Halt):
            self.spent.output_bytes += len(json.dumps(outcome))

        # 4. Record.
        self.receipt.record(step, outcome, remember=tool != WRITE)

        # 5. Decide.
        self.conclude(self._decide(call))
        return step

    def ask_model(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply | None:
        """One model call, under the same budgets. None means that the run has ended."""
        cost_budget = CostBudget(spent=self.spent.cost)

        def charge() -> None:  # Metered has just reserved the most that the call could cost.
            self.spent.cost = cost_budget.spent
            self.spent.model_calls += 1
            self.receipt.open_call = OpenCall(self.tools.clock(), self.model.bundle.timeout)
            self.save()

        model = Metered(self.model, self.budget.prices, cost_budget, charge)
        call = Call(self.tools, worst_cost=model.worst_cost(system, messages, tools))
        if self._check_budgets(call, {}):
            return None
        problem = None
        try:
            reply = model.complete(system, messages, tools)
            require_usable(reply, model.bundle)
        except ModelError as error:
            problem = halt(error.status, str(error))
            problem.by = "the model call"
        finally:
            self.spent.cost, self.receipt.open_call = cost_budget.spent, None
        self.conclude(problem)
        return None if problem else reply

    def end(self, reason: Reason, detail: str) -> None:
        """For a loop that has nothing more to try. If it claims success, the guards are asked."""
        ending = halt(reason, detail)
        if ending.status == Status.COMPLETED:
            ending = ask(self.guards, When.DONE, Call(self.tools, claim=detail)) or ending
        self.conclude(ending)

    def after_waiting(self) -> None:
        """For a loop that stands idle between steps. Waiting is not work, and is not charged."""
        self._last_tick = self.tools.clock()

    def keep_reading(self, reading: Json) -> None:
        """The baseline pays for its one model call once, however often it is resumed."""
        self.receipt.reading = reading

    def begin(self) -> None:
        """Take the run over, and trust nothing that an earlier invocation saw. Looking is free."""
        if not self.receipt.resumable:
            self.ending = Halt(self.receipt.status, self.receipt.reason, self.receipt.detail)
            return
        self.receipt.reopen(now=self.tools.clock())
        if self.tools.approval:
            self.receipt.note_approval(self.tools.approval)
        self.save()  # The revision moves on, so an earlier invocation can no longer write.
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
            self.receipt.end(ending.status, ending.reason, str(ending), ending.by)
            self.receipt.after = self.tools.current_record()
        self.save()

    def save(self) -> None:
        self._charge_for_time()
        receipts.save(self.tools.world, self.receipt)

    def _charge_for_time(self) -> None:
        now = self.tools.clock()
        self.spent.seconds += max(now - self._last_tick, 0)
        self._last_tick = now

    def _check_budgets(self, call: Call, asked: Json) -> Halt | None:
        """A call that is refused here costs nothing, so it is noted, and is not a step."""
        if self.running:
            self._charge_for_time()
            if refusal := ask(self.guards, When.SPENDING, call):
                error = f"{refusal.reason}: {refusal}"
                self.receipt.note({**asked, "error": error, "refused_by": refusal.by})
                self.conclude(refusal)
        return self.ending

    def _make(self, call: Call) -> Json | Halt:
        """Call a tool, unless a guard refuses. Its result counts only if no guard refuses that."""
        refusal = ask(self.guards, When.CALLING, call)
        call.outcome = refusal or self.tools.attempt(call.tool, call.arguments)
        if not isinstance(call.outcome, Halt):
            call.outcome = ask(self.guards, When.ANSWERED, call) or call.outcome
        return call.outcome

    def _decide(self, call: Call) -> Halt | None:
        """How the run ends after this step, or None if it goes on."""
        outcome = call.outcome
        # A write whose reply was lost has still happened, so ask the store as well.
        if call.tool == WRITE and (not isinstance(outcome, Halt) or self.tools.has_written()):
            return self._read_back()
        if isinstance(outcome, Stale):  # The chooser must inspect and propose afresh.
            self.receipt.forget_from("inspect_access")
            self._shown.clear()
            return None
        if isinstance(outcome, Halt) and not isinstance(outcome, Repairable):
            return outcome
        ending = ask(self.guards, When.RECORDED, call)
        if isinstance(outcome, Repairable) and not ending:
            self.spent.repairs += 1
        self._shown.append(call)
        return ending

    def _look_again(self) -> Halt | None:
        for tool, old in list(self.receipt.seen.items()):
            if tool not in self.receipt.seen:  # It rested on a result that has just changed.
                break
            step: Step = {"tool": tool, "arguments": old["arguments"], "free": True}
            self.receipt.steps.append(step)
            outcome = self._make(Call(self.tools, tool, old["arguments"], free=True))
            self.receipt.record(step, outcome)
            if isinstance(outcome, Halt):
                return outcome
        return ask(self.guards, When.RECORDED, Call(self.tools))

    def _read_back(self) -> Halt:
        """Inspect the record again after a write. No budget can skip this."""
        target = self.receipt.seen["inspect_access"]["arguments"]
        call = Call(self.tools, "inspect_access", target, free=True)
        step: Step = {"tool": call.tool, "arguments": target}
        self.receipt.steps.append(step)
        self.receipt.record(step, self._make(call), remember=False)
        if "result" in step:
            self.spent.steps += 1
        else:
            step["free"] = True  # The step that was kept for it is still there for a resume.
        return ask(self.guards, When.DONE, call) or halt(Reason.RESTORED, "The write said done.")
