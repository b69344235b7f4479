"""The help desk: start a run or resume one. However a run ends, it ends in a receipt.

`open` and `reopen` give a Control, for taking a step at a time. `start` and `resume` do
the same, and then let a runner take all the steps.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from project.access import receipts
from project.access.agent import run_agent
from project.access.approvals import Approval
from project.access.baseline import restore_access
from project.access.contracts import Budget, Caller
from project.access.control import Control
from project.access.guards import GUARDS, Guard
from project.access.offline.stand_in import respond
from project.access.reasons import Reason
from project.access.receipts import NOT_FINISHED, Receipt
from project.access.tools import Tools
from project.access.world import World
from project.models.offline import StandIn
from project.models.seam import Model

Runner = Callable[[Control], None]
Runners = Mapping[str, Runner]
RUNNERS: Runners = {"agent": run_agent, "baseline": restore_access}
MAX_REQUEST = 2000


@dataclass
class Desk:
    world: World = field(default_factory=World)
    caller: Caller = field(default_factory=lambda: Caller("acme", "helpdesk"))
    model: Model = field(default_factory=lambda: StandIn(respond))
    clock: Callable[[], float] = time.time
    runners: Runners = field(default_factory=lambda: RUNNERS)
    guards: Sequence[Guard] = GUARDS
    tools: type[Tools] = Tools

    def open(
        self,
        text: str,
        approval: Approval | None = None,
        budget: Budget | None = None,
        runner: str = "caller",
    ) -> Control:
        """Store a new run. `runner` is only a label, for whoever will choose its steps."""
        check_request(text, self.caller)
        self.world.policy_version(self.caller.tenant)  # It raises for a tenant that is not set up.
        run_id = receipts.new_run_id(self.world, self.caller.tenant)
        receipt = Receipt(run_id, self.caller, text, runner, self.model.bundle, budget or Budget())
        return self._take_over(receipt, approval)

    def reopen(self, run_id: str, approval: Approval | None = None, **limits: Any) -> Control:
        """Go on from the stored record. `limits`, such as max_steps=12, can only be raised."""
        receipt = receipts.load(self.world, self.caller, run_id)
        if receipt.resumable:
            receipt.raise_limits(limits)
        return self._take_over(receipt, approval)

    def start(
        self,
        text: str,
        approval: Approval | None = None,
        budget: Budget | None = None,
        runner: str = "agent",
    ) -> Receipt:
        if runner not in self.runners:
            raise ValueError(f"the runner must be one of: {', '.join(self.runners)}")
        return drive(self.open(text, approval, budget, runner), self.runners[runner])

    def resume(self, run_id: str, approval: Approval | None = None, **limits: Any) -> Receipt:
        stored = receipts.load(self.world, self.caller, run_id)
        if not stored.resumable:
            return stored
        if stored.runner not in self.runners:
            raise ValueError(f"{run_id}'s steps are chosen by {stored.runner!r}; use `reopen`")
        return drive(self.reopen(run_id, approval, **limits), self.runners[stored.runner])

    def clean_up(self, run_id: str) -> bool:
        return receipts.clean_up(self.world, self.caller, run_id)

    def _take_over(self, receipt: Receipt, approval: Approval | None) -> Control:
        tools = self.tools(self.world, receipt, approval, self.clock)
        control = Control(tools, self.model, self.guards)
        control.begin()
        return control


def drive(control: Control, runner: Runner) -> Receipt:
    """Let a runner choose steps until the run ends. Whatever stops it sooner leaves a receipt."""
    try:
        if control.running:
            runner(control)
    finally:
        control.end(Reason.INTERRUPTED, NOT_FINISHED)
    return control.receipt


def check_request(text: str, caller: Caller) -> None:
    if not text.strip() or len(text) > MAX_REQUEST:
        raise ValueError(f"a request needs 1 to {MAX_REQUEST:,} characters")
    if not (caller.actor.strip() and caller.actor.isprintable() and len(caller.actor) <= 100):
        raise ValueError("the caller's actor needs a printable name of up to 100 characters")
