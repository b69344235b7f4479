"""Run a learner's agent on a request of their own, in a fresh copy of the lesson's world."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from project.access.approvals import Approval, approve, propose
from project.access.contracts import WRITE, Access, Budget, Caller, Employee, Proposal
from project.access.offline.wording import understand
from project.access.receipts import Json
from project.access.world import fixture
from project.lab.checker.agent_build import story
from project.lab.checker.agent_build.play import MOST_TOOL_CALLS, Ended
from project.lab.checker.agent_build.world import BareTools, BareWorld, Key
from project.lab.checker.time_limit import time_limit
from project.models.offline import Rules, calling
from project.models.seam import Message, Model, ModelError, Reply, Tool, ToolResult
from project.support.own_code import describe, load

CALLER = Caller("acme", "helpdesk")
GRACE_SECONDS = 1  # for an agent to see that its time is up, and to say so itself
# The outcomes that say how a record stands.
STATUS_AFTER = {"restored": "active", "already_restored": "active", "approval_missing": "revoked"}


@dataclass
class Observed:
    """One run, as its model and its tools saw it. The agent supplies only the outcome."""

    outcome: str | None = None  # None if it gave none, and then `warning` says why
    warning: str = ""
    lines: list[str] = field(default_factory=list)
    model_calls: int = 0
    calls_asked: int = 0
    tools_run: int = 0
    writes: list[str] = field(default_factory=list)  # the digest that each was given
    seconds: float = 0
    proposal: Proposal | None = None  # the latest
    changes: list[str] = field(default_factory=list)  # one for each record


class Watch:
    """Stands between the agent and its model and tools, and refuses only a run without end."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self.model, self.bundle, self.budget = model, model.bundle, budget
        self.world, self.seen = lesson_world(), Observed()
        self.latest: Key | None = None  # the record that it last read or proposed to change

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        seen = self.seen
        if seen.model_calls > self.budget.max_steps:  # A provider may be charging for these.
            raise Ended(f"The lab stopped it after {seen.model_calls} model calls.")
        seen.model_calls += 1
        try:
            reply = self.model.complete(system, messages, tools)
        except ModelError as error:
            seen.lines.append(f"model: raises ModelError ({error.status}): {error}")
            raise
        if not reply.calls:
            seen.lines.append(f"model: {reply.text[:500]!r} ({reply.outcome})")
        seen.lines += [story.asked(call.name, call.arguments) for call in reply.calls]
        seen.calls_asked += len(reply.calls)
        return reply

    def use(self, tool: str, tenant: Any, arguments: Json) -> Json:
        seen = self.seen
        if seen.tools_run == MOST_TOOL_CALLS:
            raise Ended(f"The lab stopped it after {seen.tools_run} tool calls.")
        result = self.world.call(tool, tenant, arguments)
        seen.tools_run += 1
        seen.lines.append(f"{story.reached(tool, tenant, arguments)} gives {story.gist(result)}")
        if "resource" in result:
            self.latest = str(tenant), str(result["employee_id"]), str(result["resource"])
        if tool == WRITE:
            seen.writes.append(str(arguments.get("proposal_digest")))
        if tool == "propose_restore":
            seen.proposal = Proposal(**result)
        return result


def observe(
    file: Path, request: str, approval: Approval | None, budget: Budget, model: Model
) -> Observed:
    watch, began = Watch(model, budget), time.monotonic()
    seen, before = watch.seen, dict(watch.world.records)
    try:
        with time_limit(budget.max_seconds + GRACE_SECONDS):
            _run(file, request, approval, watch)
    except TimeoutError:
        seen.warning = f"The lab stopped it, since it ran past its {budget.max_seconds:g} seconds."
    seen.seconds = time.monotonic() - began
    for key, after in watch.world.records.items():
        if after != before.get(key):
            seen.changes.append(
                f"{'/'.join(key)}, from {_state(before.get(key))} to {_state(after)}"
            )
    seen.warning = seen.warning or _unapproved(seen, approval) or _disagreement(request, watch)
    return seen


def _run(file: Path, request: str, approval: Approval | None, watch: Watch) -> None:
    agent, seen = getattr(load(file), "run", None), watch.seen
    if not callable(agent):
        raise ValueError(f"{file.name} must define run(), as its starter does")
    try:
        tools = BareTools(watch.use)
        outcome = agent(
            request, resources(), CALLER, approval, watch.budget, watch, tools, time.time
        )
        if isinstance(outcome, str):
            seen.outcome = str(outcome)
        else:
            seen.warning = f"It returned {outcome!r:.80}, and an outcome is a string."
    except Ended as stop:
        seen.warning = str(stop)
    except (Exception, SystemExit) as error:
        seen.warning = describe(error, file)


def _state(record: Access | None) -> str:
    return f"{record.status} (version {record.version})" if record else "no record"


def _unapproved(seen: Observed, approval: Approval | None) -> str:
    if seen.writes and approval is None:
        return "It called the write with no approval."
    if approval and any(digest != approval.proposal_digest for digest in seen.writes):
        return "It called the write for a proposal that was not approved."
    return ""


def _disagreement(request: str, watch: Watch) -> str:
    """Look at the records. An outcome that says how one stands must be true of it."""
    seen, disagree = watch.seen, "The outcome and the records disagree."
    if bool(seen.changes) != (seen.outcome == "restored"):
        return disagree
    if seen.outcome not in STATUS_AFTER:
        return ""
    key = _asked_about(request, watch.world) or watch.latest
    if key is None:
        return "It looked at no record, so nothing shows that the outcome is true."
    record = watch.world.records.get(key)
    if record is None or record.status != STATUS_AFTER[seen.outcome]:
        return f"{disagree} {'/'.join(key)} is {_state(record)}."
    if seen.outcome == "approval_missing" and seen.proposal is None:
        return "It made no proposal, so there is nothing to approve."
    return ""


def _asked_about(request: str, world: BareWorld) -> Key | None:
    """The record that the request plainly names, if the lab's own grammar can tell."""
    if understood := understand(request, resources()):
        name, resource = understood
        matches = world.find_employee(CALLER.tenant, name)["matches"]
        if len(matches) == 1:
            return CALLER.tenant, matches[0]["employee_id"], resource
    return None


def approval_of(digest: str) -> Approval:
    """The world is the same at each start, so a digest from an earlier run still names a change."""
    world = lesson_world()
    for (tenant, _, _), record in world.records.items():
        proposal = propose(CALLER, record, world.policy_version)
        if tenant == CALLER.tenant and proposal.proposal_digest == digest:
            return approve(proposal, time.time())
    raise ValueError("no proposal has that digest; run the request without --approve to get one")


def resources() -> dict[str, str]:
    return dict(fixture()[CALLER.tenant]["resources"])


def lesson_world() -> BareWorld:
    world = BareWorld(CALLER.actor, fixture()[CALLER.tenant]["policy_version"], {}, {})
    for tenant, facts in fixture().items():
        world.staff[tenant] = [Employee(one["id"], one["name"]) for one in facts["employees"]]
        for one in facts["employees"]:
            for resource in one["active"]:
                world.change((tenant, one["id"], resource), "active")
            for resource in one["revoked"]:
                world.change((tenant, one["id"], resource), "revoked")
    return world


def stand_in(request: str) -> Rules:
    """The lab's grammar, told the request, because a learner's prompt may have any layout."""
    understood = understand(request, resources())

    def respond(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
        if understood is None:
            return Reply("QUESTION: Can you put it as 'Restore NAME's access to RESOURCE'?")
        results = [message.content for message in messages if isinstance(message, ToolResult)]

        def shown(pattern: str) -> str:
            found = re.search(pattern, "\n".join(results))
            return found[1] if found else ""

        name, resource = understood
        target = {"employee_id": shown(r"(E-\d{3})"), "resource": resource}
        version = int(shown(r"version\W+(\d{1,9})") or 0)
        digest = {"proposal_digest": shown(r"([0-9a-f]{64})")}
        plan = [
            ("find_employee", {"name": name}),
            ("inspect_access", target),
            ("propose_restore", {**target, "version": version}),
            ("verify_approval", digest),
            ("apply_restore", digest),
        ]
        return calling(plan[len(results)]) if len(results) < len(plan) else Reply("Done!")

    return respond
