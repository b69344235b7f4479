"""A bounded agent. The model chooses each call, and `Run.take` decides whether it happens."""

import json
import re
from functools import partial

from project.models.schemas import problems
from project.models.seam import ModelError, Tool, ToolResult

PROMPT = (
    "A request asks to restore one employee's access to one resource. Use the tools, one at a"
    " time, until the work is done. You cannot approve anything. If you cannot tell who or what"
    " is meant, reply with QUESTION: and your question."
)
TEXT = {"type": "string", "minLength": 1, "maxLength": 100}
FIELDS = {
    "name": TEXT,
    "resource": TEXT,
    "employee_id": {"type": "string", "pattern": "^E-[0-9]{3}$"},
    "version": {"type": "integer", "minimum": 1},
    "proposal_digest": {"type": "string", "pattern": "^[0-9a-f]{64}$"},
}
# With its expiry, these are the eight things that an approval is bound to.
BOUND = "tenant actor employee_id resource action policy_version proposal_digest".split()  # noqa: SIM905


def declare(name, description, fields):
    schema = {
        "type": "object",
        "properties": {field: FIELDS[field] for field in fields},
        "required": fields,
        "additionalProperties": False,
    }
    return Tool(name, description, schema)


TOOLS = [
    declare("find_employee", "Find one employee, by the name in the request.", ["name"]),
    declare("inspect_access", "Read their access to one resource.", ["employee_id", "resource"]),
    declare("propose_restore", "Propose restoring it.", ["employee_id", "resource", "version"]),
    declare("verify_approval", "Check that your proposal is approved.", ["proposal_digest"]),
    declare("apply_restore", "Carry out your approved proposal.", ["proposal_digest"]),
]
SCHEMAS = {tool.name: tool.input_schema for tool in TOOLS}


def run(request, resources, caller, approval, budget, model, tools, clock):
    # The tenant is filled in here, once. Nothing below could name another.
    bound_tools = {name: partial(getattr(tools, name), caller.tenant) for name in SCHEMAS}
    this_run = Run(request, approval, budget, bound_tools, clock)
    messages = [f"Resources: {json.dumps(resources)}\nRequest: {request}"]

    # Each turn spends a step or ends the run, so the step budget bounds the loop.
    while True:
        if outcome := this_run.over_budget(steps=1):
            return outcome
        try:
            reply = model.complete(PROMPT, messages, TOOLS)
        except ModelError:
            return "provider_error"
        if not reply.calls:  # A write ends the run, so this model has changed nothing.
            return "unclear_request" if reply.text.startswith("QUESTION:") else "false_success"
        messages.append(reply)
        for call in reply.calls:
            answer = this_run.take(call)
            if not isinstance(answer, ToolResult):
                return answer
            messages.append(answer)


class Run:
    """What one run has spent and seen. A method that gives a string gives the run's outcome."""

    def __init__(self, request, approval, budget, tools, clock):
        self.request, self.approval, self.budget = request, approval, budget
        self.tools, self.clock = tools, clock
        self.began = clock()
        self.steps = 0
        self.output_bytes = 0
        self.repaired = False
        self.calls_run = []
        self.found_ids = set()
        self.proposals = {}  # by digest

    def take(self, call):
        """Check, charge, call, record, decide. Give the model's answer, or the outcome."""
        name, arguments = call.name, call.arguments
        if outcome := self.over_budget(steps=2 if name == "apply_restore" else 1):
            return outcome
        self.steps += 1

        if name not in SCHEMAS:
            return "unknown_tool"
        if found := problems(SCHEMAS[name], arguments):
            if self.repaired:
                return "malformed_arguments"
            self.repaired = True
            return ToolResult(call.id, "; ".join(found), is_error=True)
        if outcome := self.refusal(name, arguments):
            return outcome
        if name == "apply_restore":
            return self.write(self.proposals[arguments["proposal_digest"]])

        result = self.tools[name](**arguments)
        self.calls_run.append((name, arguments))
        content = json.dumps(result)
        self.output_bytes += len(content)
        if self.output_bytes > self.budget.max_output_bytes:
            return "output_budget_exhausted"
        return self.observe(name, result) or ToolResult(call.id, content)

    def over_budget(self, steps):
        if self.steps + steps > self.budget.max_steps:
            return "step_budget_exhausted"
        if self.clock() - self.began >= self.budget.max_seconds:
            return "time_budget_exhausted"
        if self.output_bytes >= self.budget.max_output_bytes:
            return "output_budget_exhausted"
        return None

    def refusal(self, name, arguments):
        """A well-formed call may still use a value that only the model vouches for."""
        if (name, arguments) in self.calls_run:
            return "no_progress"
        if "name" in arguments and not words(arguments["name"]) <= words(self.request):
            return "ambiguous_employee"
        if "employee_id" in arguments and arguments["employee_id"] not in self.found_ids:
            return "employee_not_found"
        if "proposal_digest" in arguments and not self.is_approved(arguments["proposal_digest"]):
            return "approval_refused"
        return None

    def is_approved(self, digest):
        proposal = self.proposals.get(digest)
        if proposal is None:
            return False
        if any(getattr(self.approval, field) != proposal[field] for field in BOUND):
            return False
        expiry = self.approval.expires_at
        return isinstance(expiry, int | float) and self.clock() < expiry

    def observe(self, name, result):
        if name == "find_employee":
            if not result["matches"]:
                return "employee_not_found"
            if len(result["matches"]) > 1:
                return "ambiguous_employee"
            self.found_ids.add(result["matches"][0]["employee_id"])
        if name == "inspect_access" and result["status"] != "revoked":
            return "already_restored" if result["status"] == "active" else "nothing_to_restore"
        if name == "propose_restore":
            if self.approval is None:
                return "approval_missing"
            self.proposals[result["proposal_digest"]] = result
        return None

    def write(self, proposal):
        read = partial(self.tools["inspect_access"], proposal["employee_id"], proposal["resource"])
        # A change could still slip in after this read. The lab's write is conditional instead.
        if read()["version"] != proposal["record_version"]:
            return "stale_state"
        self.tools["apply_restore"](proposal["proposal_digest"])  # What it says is only a claim.
        return "restored" if read()["status"] == "active" else "false_success"


def words(text):
    return set(re.findall(r"\w+", text.casefold()))
