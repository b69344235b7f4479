"""The client is the model. Its every call is one `Control.take`, just as the agent's is.

Two processes share the store. The person's terminal begins a run and leaves an approval
(`begin`, `release`). The server only takes steps (`DeskService`), so no message can supply
a request, a tenant, an actor, a budget or an approval.

A refused call's result has `isError` and the reason. An unknown tool is error -32602.
"""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from project.access import receipts
from project.access.approvals import Approval
from project.access.contracts import TOOLS, WRITE, Budget, Caller, output_schema
from project.access.control import Control
from project.access.desk import Desk
from project.access.reasons import Status
from project.access.receipts import Json, Receipt
from project.access.world import World, fixture
from project.models.offline import Scripted
from project.models.seam import Bundle
from project.support.database import StoreError

RUNNER = "mcp"
CLIENT = Bundle(provider=RUNNER, model="client")  # The server never learns which model it is.
INSTRUCTIONS = (
    "These tools restore one fictional employee's access to one resource. A person begins"
    " each run in their own terminal, and only they can approve. Use one tool at a time."
)
# Some hosts show a model only the structured result, so that also says where the run stands.
STANDING = {
    "run_status": {"type": "string", "enum": list(Status)},
    "what_next": {"type": "string", "description": "Who must do what next. Read this first."},
}


def begin(desk: Desk, text: str, budget: Budget) -> Receipt:
    return replace(desk, model=Scripted(bundle=CLIENT)).open(text, None, budget, RUNNER).receipt


def release(desk: Desk, run_id: str, approval: Approval | None, **limits: Any) -> Receipt:
    """Resume a run as far as its next step, which is the client's to choose."""
    served = latest(desk.world, desk.caller)
    if served is None or served.run_id != run_id:
        raise ValueError(f"a client is served only your newest mcp run, and {run_id} is older")
    control = desk.reopen(run_id, approval, **limits)
    if control.running:
        control.receipt.held_approval = approval
        control.save()
    return control.receipt


def is_open(run: Receipt) -> bool:
    """Whether it is waiting for the client's next call."""
    return run.runner == RUNNER and run.status == Status.RUNNING


def latest(world: World, caller: Caller) -> Receipt | None:
    runs = (receipts.load(world, caller, key) for key in reversed(receipts.run_ids(world, caller)))
    return next((run for run in runs if run.runner == RUNNER), None)


@dataclass
class DeskService:
    path: str
    caller: Caller
    command: Callable[[str], str]  # how the person types an `access` action for this store
    clock: Callable[[], float] = time.time
    control: Control | None = None

    def tools(self) -> list[Json]:
        resources = f" The resources: {json.dumps(fixture()[self.caller.tenant]['resources'])}"
        return [
            {
                "name": name,
                "description": tool.description + resources * (name == "inspect_access"),
                "inputSchema": tool.input_schema,
                "outputSchema": _with_standing(output_schema(name)),
                "annotations": {
                    "readOnlyHint": name != WRITE,
                    "destructiveHint": False,  # The one write only gives access back.
                    "idempotentHint": name == WRITE,  # A repeated read can end the run.
                    "openWorldHint": False,
                },
            }
            for name, tool in TOOLS.items()
        ]

    def call(self, name: str, arguments: Json) -> Json:
        try:
            with World(self.path, create=False) as world:  # Nothing is held open between calls.
                return self._take(world, name, arguments)
        except StoreError as error:
            self.control = None
            return _refusal(str(error) if os.path.exists(self.path) else self._how_to_begin())

    def _take(self, world: World, name: str, arguments: Json) -> Json:
        stored = latest(world, self.caller)
        if stored is None:
            return _refusal(self._how_to_begin())
        if not is_open(stored):  # Only the person can set it going again.
            return _refusal("No step was taken.", self._standing(stored))

        if self.control and self.control.receipt == stored:
            self.control.tools.world = world
            self.control.after_waiting()
        else:  # a new connection, or the person has been at the run
            desk = Desk(world, self.caller, clock=self.clock)
            self.control = desk.reopen(stored.run_id, stored.held_approval)
        step = self.control.take(name, arguments)

        run = self.control.receipt
        standing = self._standing(run)
        if "error" in step:
            return _refusal(step["error"], standing)
        if run.status not in (Status.RUNNING, Status.AWAITING_APPROVAL, Status.COMPLETED):
            return _refusal(standing)  # such as a write that did not read back
        result = {**step["result"], "run_status": run.status, "what_next": standing}
        content = _texts(json.dumps(result), standing)
        return {"content": content, "structuredContent": result, "isError": False}

    def _standing(self, run: Receipt) -> str:
        """Where the run stands, and who must do what next."""
        if run.status == Status.RUNNING:
            spent = f"{run.spent.steps} of {run.budget.max_steps} steps are spent"
            return f"{run.run_id} goes on, and {spent}. The request is {json.dumps(run.request)}."
        ending = f"{run.run_id} is {run.status} ({run.reason}). {run.detail}"
        if not run.resumable:
            return f"{ending} The run is over; tell the person. Only they can begin another."
        return (
            f"{ending} You cannot do this. Ask the person to run this in their own terminal, and"
            f" read what it shows: {self.command(f'resume {run.run_id}')} "
            " When they say that they have, go on with the next tool."
        )

    def _how_to_begin(self) -> str:
        command = self.command('run "THE REQUEST" --runner mcp')
        return f"No run has begun. Ask the person to run this in their own terminal: {command}"


def _with_standing(schema: Json) -> Json:
    properties, required = schema["properties"] | STANDING, [*schema["required"], *STANDING]
    return {**schema, "properties": properties, "required": required}


def _refusal(*texts: str) -> Json:
    return {"content": _texts(*texts), "isError": True}


def _texts(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts]
