"""The help desk: start a run or resume one. However a run ends, it ends in a receipt."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from project.access import receipts
from project.access.agent import run_agent
from project.access.approvals import Approval
from project.access.baseline import restore_access
from project.access.contracts import Budget, Caller, Halt
from project.access.control import Control
from project.access.receipts import Receipt
from project.access.stand_in import respond
from project.access.tools import Tools
from project.access.world import World
from project.models.offline import StandIn
from project.models.seam import Model

RUNNERS = {"agent": run_agent, "baseline": restore_access}
LIMITS = {
    "max_steps": "step_budget_exhausted",
    "max_seconds": "time_budget_exhausted",
    "max_output_bytes": "output_budget_exhausted",
    "max_cost": "cost_budget_exhausted",
}
MAX_REQUEST = 2000


@dataclass
class Desk:
    world: World = field(default_factory=World)
    caller: Caller = field(default_factory=lambda: Caller("acme", "helpdesk"))
    model: Model = field(default_factory=lambda: StandIn(respond))
    clock: Callable[[], float] = time.time

    def start(
        self,
        text: str,
        approval: Approval | None = None,
        budget: Budget | None = None,
        runner: str = "agent",
    ) -> Receipt:
        if not text.strip() or len(text) > MAX_REQUEST:
            raise ValueError(f"a request needs 1 to {MAX_REQUEST:,} characters")
        if not (self.caller.actor.strip() and self.caller.actor.isprintable()):
            raise ValueError("the caller's actor needs a printable name")
        if len(self.caller.actor) > 100 or runner not in RUNNERS:
            raise ValueError(f"use an actor of up to 100 characters, and one of {list(RUNNERS)}")
        self.world.policy_version(self.caller.tenant)  # It raises for a tenant that is not set up.
        run_id = receipts.new_run_id(self.world, self.caller.tenant)
        receipt = Receipt(run_id, self.caller, text, runner, self.model.bundle, budget or Budget())
        return self._work(receipt, approval)

    def resume(self, run_id: str, approval: Approval | None = None, **limits: Any) -> Receipt:
        """Go on from the stored record. `limits`, such as max_steps=12, can only be raised."""
        receipt = receipts.load(self.world, self.caller, run_id)
        if not receipt.resumable:
            return receipt
        for name, new in limits.items():
            old = getattr(receipt.budget, name) if name in LIMITS else None
            if old is None or new < old:
                raise ValueError(f"a resume can only raise a limit, and {name} is {old}")
            receipt.budget = replace(receipt.budget, **{name: new})
            if new > old:
                receipt.raised.append({"limit": name, "from": old, "to": new})
        return self._work(receipt, approval)

    def clean_up(self, run_id: str) -> bool:
        return receipts.clean_up(self.world, self.caller, run_id)

    def _work(self, receipt: Receipt, approval: Approval | None) -> Receipt:
        control = Control(Tools(self.world, receipt, approval, self.clock), self.model)
        receipt.end(Receipt.status, Receipt.reason, Receipt.detail)  # true until it really ends
        control.save()
        try:
            control.recheck()
            RUNNERS[receipt.runner](control)
        except Halt as halt:
            receipt.end(halt.status, halt.reason, str(halt))
        except KeyboardInterrupt:
            receipt.status = "stopped"
            raise
        finally:
            if before := receipt.before:
                tenant = self.caller.tenant
                receipt.after = self.world.record(tenant, before.employee_id, before.resource)
            control.save()
        return receipt
