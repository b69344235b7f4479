"""Every model call and tool call of a run passes through here, whoever chose it."""

import json
from collections.abc import Sequence

from project.access.contracts import TOOLS, Access, Halt, Repairable, Stale
from project.access.receipts import Json, save
from project.access.tools import Tools
from project.models.cost import Metered, Purse
from project.models.seam import Message, Model, ModelError, Outcome, Reply, Tool

CHAIN = list(TOOLS)  # Each tool's result rests on those before it.


class Control:
    """One sitting of a run: from its start or a resume until something raises Halt."""

    def __init__(self, tools: Tools, model: Model) -> None:
        self.tools, self.model, self.receipt = tools, model, tools.receipt
        self.spent, self.budget = self.receipt.spent, self.receipt.budget
        self.observed: list[Json] = []
        self.went_stale = False
        self._last_tick = tools.clock()  # Time between sittings is not counted.
        self._purse = Purse(self.budget.max_cost, self.spent.cost)

    def ask(self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        self._require_budget(steps=1)
        model = Metered(self.model, self.budget.prices, self._purse, self._begin_call)
        try:
            reply = model.complete(system, messages, tools)
        except ModelError as error:
            raise Halt("stopped", error.status, str(error)) from None
        if reply.outcome in (Outcome.TRUNCATED, Outcome.REFUSED):
            raise Halt("stopped", reply.outcome, f"The model's reply was {reply.outcome}.")
        return reply

    def step(self, tool: str, arguments: object) -> Json:
        """Run one tool. Give its result, or an error that the run may still recover from."""
        writing = tool == "apply_restore"
        self._require_budget(steps=2 if writing else 1)  # A write needs its reading-back too.
        self.spent.steps += 1
        self.save()  # Charged first, so that a crash cannot give the step back.
        step = self._call(tool, arguments)
        if writing and ("result" in step or self.tools.has_written()):
            raise self._read_back()

        size = len(json.dumps(step.get("result") or step["error"]))
        if self.spent.output_bytes + size > self.budget.max_output_bytes:
            self.receipt.steps[-1] = {"tool": tool, "error": "discarded: too large"}
            raise Halt("stopped", "output_budget_exhausted", "A tool's output did not fit.")
        self.spent.output_bytes += size
        if step in self.observed:
            raise Halt("failed", "no_progress", f"{tool} was repeated, and showed nothing new.")
        self.observed.append(step)
        self._remember(step)
        return step

    def recheck(self) -> None:
        """On a resume, trust nothing that was seen before. Looking again is free."""
        if self.tools.has_written():  # A crash came between the write and its report.
            raise self._read_back()
        for tool, old in list(self.receipt.seen.items()):
            new = self._call(tool, old["arguments"], free=True)
            # A new approval may expire later than the last one. That is no change of state.
            if tool != "verify_approval" and new.get("result") != old["result"]:
                self._start_over()
                if tool != "propose_restore":  # A proposal needs a new inspection behind it.
                    self._remember(new)
                return
        self._pause_for_approval()

    def save(self) -> None:
        now = self.tools.clock()
        self.spent.seconds += max(now - self._last_tick, 0)
        self._last_tick, self.spent.cost = now, self._purse.spent
        save(self.tools.world, self.receipt)

    def _begin_call(self) -> None:
        self.spent.model_calls += 1
        self.save()

    def _require_budget(self, steps: int) -> None:
        seconds = self.spent.seconds + max(self.tools.clock() - self._last_tick, 0)
        if self.spent.steps + steps > self.budget.max_steps:
            raise Halt("stopped", "step_budget_exhausted", "Too few steps are left.")
        if seconds >= self.budget.max_seconds:
            raise Halt("stopped", "time_budget_exhausted", "No time is left.")
        if self.spent.output_bytes >= self.budget.max_output_bytes:
            raise Halt("stopped", "output_budget_exhausted", "No room is left for tool output.")
        if self.budget.max_cost is not None and self._purse.spent > self.budget.max_cost:
            raise Halt(
                "stopped", "cost_budget_exhausted", "The last reply cost more than it could."
            )

    def _call(self, tool: str, arguments: object, free: bool = False) -> Json:
        step: Json = {"tool": tool, "arguments": arguments, **({"free": True} if free else {})}
        self.receipt.steps.append(step)
        try:
            step["result"] = self.tools.call(tool, arguments)
        except Halt as halt:
            step["error"] = f"{halt.reason}: {halt}"
            if isinstance(halt, Stale):
                self._start_over()
            elif isinstance(halt, Repairable) and self.spent.repairs == 0:
                self.spent.repairs += 1
            else:
                raise
        except Exception:  # Its text is dropped: nobody has checked what is in it.
            step["error"] = "tool_unavailable"
            if not self.tools.has_written():  # A write whose reply was lost is still read back.
                raise Halt("stopped", "tool_unavailable", f"{tool} did not answer.") from None
        return step

    def _remember(self, step: Json) -> None:
        if "result" not in step:
            return
        tool, seen = step["tool"], self.receipt.seen
        if self.receipt.result(tool) != step["result"]:
            self._forget(CHAIN.index(tool))
        seen[tool] = step
        if tool == "inspect_access":
            self.receipt.before = Access(**step["result"])
            if self.receipt.before.status == "active":
                self.tools.refuse_a_used_approval()
                raise Halt(
                    "completed", "already_restored", f"{self.receipt.before.resource} is active."
                )
        self._pause_for_approval()

    def _pause_for_approval(self) -> None:
        if self.receipt.proposal and self.tools.approval is None:
            if self.went_stale:
                raise Halt("awaiting_approval", "stale_state", "Things changed. Approve afresh.")
            raise Halt("awaiting_approval", "approval_missing", "The proposal needs approval.")

    def _start_over(self) -> None:
        self.tools.refuse_a_used_approval()
        self._forget(CHAIN.index("inspect_access"))
        self.observed.clear()
        self.tools.approval, self.went_stale = None, True  # It approved a state that is gone.

    def _forget(self, first: int) -> None:
        for tool in CHAIN[first:]:
            self.receipt.seen.pop(tool, None)

    def _read_back(self) -> Halt:
        """A tool's "done" is a claim. Only the record counts, and no budget can skip reading it."""
        target = self.receipt.seen["inspect_access"]["arguments"]
        version = self.receipt.result("inspect_access")["version"]
        self.spent.steps += 1
        record = self._call("inspect_access", target).get("result")
        if record is None:
            self.spent.steps -= 1
            return Halt("stopped", "write_unverified", "The write could not be read back. Resume.")
        if record["status"] == "active" and record["version"] == version + 1:
            return Halt("completed", "restored", "The record was read back, and is active.")
        return Halt("failed", "false_success", "The write said done, but the record disagrees.")
