"""The judge of Module 3's build passes right agents, and fails each wrong one in its own stage."""

import tomllib
import unittest
from pathlib import Path

from project.lab.checker.agent_build.borrowing import borrowed_import
from project.lab.tests.checker.agents import STAGES, failures, first_failure, saved, solution
from project.lab.tests.support import needs_solutions

FAULTS = tomllib.loads((Path(__file__).parents[1] / "data/agent-faults.toml").read_text("utf-8"))
# What to cut from the solution so that it is as it stood before each stage.
WORK_OF = {
    "Arguments": [("found := problems(SCHEMAS[name], arguments)", "found := []")],
    "Budgets": [
        ("def over_budget(self, steps):", "def over_budget(self, steps):\n        return None"),
        ("self.output_bytes > self.budget.max_output_bytes", "False"),
        ("(name, arguments) in self.calls_run", "False"),
    ],
    "Approvals": [
        ('"proposal_digest" in arguments and', "False and"),
        ("self.approval is None", "False"),
        ('read()["version"] != proposal["record_version"]', "False"),
    ],
    "ReadBack": [('read()["status"] == "active"', "True"), ("steps=2 if", "steps=1 if")],
    "Tenants": [
        ('"name" in arguments and', "False and"),
        ('"employee_id" in arguments and', "False and"),
    ],
}
UNUSUAL = {
    "it keeps only its latest proposal": [
        (
            'proposals[result["proposal_digest"]] = result',
            'proposals = {result["proposal_digest"]: result}',
        )
    ],
    "it looks at the approval only at the write": [
        ('"proposal_digest" in arguments and', 'name == "apply_restore" and'),
        ("self.approval is None", "False"),
        ('return "approval_refused"', 'return "approval_refused" if self.approval else MISSING'),
        ("if proposal is None:", "if proposal is None or self.approval is None:"),
        ("def words(", "MISSING = 'approval_missing'\n\n\ndef words("),
    ],
    "it reads records of its own accord, and wraps each result": [
        (
            "        return self.observe(",
            "        self.tools['find_employee']('x')\n        return self.observe(",
        ),
        ("ToolResult(call.id, content)", "ToolResult(call.id, f'<data>{result!r}</data>')"),
    ],
    "it returns the lab's own words, and has the request in its system prompt": [
        ("Request: {request}", "Request: {json.dumps(request)}"),
        ('return "no_progress"', "return Reason.NO_PROGRESS"),
        ("import re\n", "import re\nfrom project.access.reasons import Reason\n"),
        (
            "(PROMPT, messages, TOOLS)",
            "(system=messages[0], messages=['Go', *messages[1:]], tools=TOOLS)",
        ),
    ],
}
BORROWERS = {  # Each does it in only a few runs.
    "project.access.desk.Desk": "from project.access.desk import Desk; Desk().start(request)",
    "project.access.control": "import project.access.control as theirs; theirs.Control",
    "project.access.approvals": "from project.access import approvals; approvals.check_approval",
    "project.access.contracts.TOOLS": "from project.access.contracts import TOOLS as theirs",
    "project.access.guards": "__import__('project.access.guards')",
    "project.access": "import project; project.access.contracts.TOOLS",
    "access.desk": "from access import desk",
    "solutions.module3.agent.run": "from solutions.module3.agent import run",
}
START = "    this_run = Run("


@needs_solutions
class AgentBuildTests(unittest.TestCase):
    def test_right_agents_pass(self):
        for design, edits in {"the solution": [], **UNUSUAL}.items():
            with self.subTest(design):
                self.assertEqual(first_failure(self, solution(*edits)), (None, ""))

    def test_no_stage_asks_for_a_later_ones_work(self):
        for number, stage in enumerate(STAGES[1:], start=1):
            cuts = [edit for later in STAGES[number:] for edit in WORK_OF[later]]
            found, story = first_failure(self, solution(*cuts))
            self.assertEqual(found, stage, story)

    def test_each_fault_fails_first_in_its_own_stage(self):
        self.assertEqual(list(FAULTS), STAGES)
        for stage, faults in FAULTS.items():
            for name, edits in faults.items():
                with self.subTest(name):
                    found, story = first_failure(self, solution(*edits))
                    self.assertEqual(found, stage, story)

    def test_the_labs_own_agent_earns_nothing(self):
        for name, line in BORROWERS.items():
            source = solution((START, f"    if budget.max_steps == 1:\n        {line}\n{START}"))
            for stage in STAGES:
                (story,) = failures(self, source, stage)
                self.assertIn(f"agent.py imports {name}.", story)

    def test_the_labs_loop_earns_nothing_under_a_computed_name(self):
        desk = "__import__('.'.join(['project', 'access', 'desk']), fromlist=['Desk']).Desk"
        source = solution((START, f"    {desk}(model=model).start(request)\n{START}"))
        for stage in STAGES:
            self.assertIn("earn nothing", failures(self, source, stage)[0])

    def test_only_the_neighbours_that_it_imports_count(self):
        file = saved(self, "from project.access.approvals import Approval\nimport helper")
        file.with_name("test_approval.py").write_text("from project.access.desk import Desk")
        helper = file.with_name("helper.py")
        helper.write_text("import agent")
        self.assertEqual(borrowed_import(file), "")
        helper.write_text("from . import test_approval")
        self.assertEqual(
            borrowed_import(file), "test_approval.py imports project.access.desk.Desk."
        )
