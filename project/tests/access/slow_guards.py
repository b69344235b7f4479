"""Ten thousand random runs, and the removal of each guard in turn."""

import unittest

from project.course.bugs import Bug
from project.tests.access.chaos import run_chaos
from project.tests.support import suite_catches

# The exercises' own planted bugs cover further guards; slow_bugs.py proves those.
GUARDS = {
    "approvals.py": [
        ("    if approval is None:", "    if approval is None:\n        return 0.0\n    if False:"),
        *(
            ("    for name in BOUND:\n", f"    for name in [n for n in BOUND if n != {name!r}]:\n")
            for name in (
                *("tenant", "employee_id", "resource", "action"),
                *("policy_version", "proposal_digest"),
            )
        ),
        (" or not expiry <= now + LIFETIME", ""),
        ("if now >= expiry:", "if False:"),
        ("policy_version, record.version]", "policy_version]"),
    ],
    "tools.py": [
        ("if name not in TOOLS:", "if False:"),
        ("if found := problems(TOOLS[name].input_schema, arguments):", "if found := []:"),
        ("if problems(schema_of(CONTRACTS[name][1]), result):", "if False:"),
        ("if len(found) != 1:", "if False:"),
        ('self._require("find_employee", employee_id=employee_id)', "pass"),
        ('self._require("inspect_access", **vars(record))', "pass"),
        ('"propose_restore", proposal_digest=digest)', '"propose_restore")'),
        ("if not self.has_written():", "if True:"),
        ("        self.refuse_a_used_approval()\n", ""),
    ],
    "world.py": [
        ("FROM employees WHERE tenant = ?", "FROM employees WHERE ? NOTNULL"),
        ("FROM resources WHERE tenant = ?", "FROM resources WHERE ? NOTNULL"),
        ("FROM access WHERE tenant = ?", "FROM access WHERE ? NOTNULL"),
        ('ONE_RECORD = "tenant = ?', 'ONE_RECORD = "? NOTNULL'),
        ('" AND ? = (SELECT', '" AND ? >= (SELECT 0 * '),
        ("if update.rowcount == 0:", "if False:"),
    ],
    "control.py": [
        ("if self.spent.steps + steps > self.budget.max_steps:", "if self.spent.steps > 50:"),
        ("if seconds >= self.budget.max_seconds:", "if False:"),
        ("if self.spent.output_bytes >= self.budget.max_output_bytes:", "if False:"),
        ("if self.spent.output_bytes + size > self.budget.max_output_bytes:", "if False:"),
        ("Purse(self.budget.max_cost,", "Purse(None,"),
        ("self._purse.spent > self.budget.max_cost", "False"),
        ("        self._require_budget(steps=1)\n", ""),
        ("if step in self.observed:", "if False:"),
        (" and self.spent.repairs == 0", ""),
        ('new.get("result") != old["result"]', "False"),
        ("if self.tools.has_written():  # A crash", "if False:  # A crash"),
        ('record["status"] == "active" and record["version"] == version + 1', "True"),
    ],
    "receipts.py": [
        ("WHERE tenant = ? AND actor = ? AND run", "WHERE ? NOTNULL AND actor = ? AND run"),
        ("WHERE tenant = ? AND actor = ? AND run", "WHERE tenant = ? AND ? NOTNULL AND run"),
        ("AND revision = ?", "AND ? NOTNULL"),
    ],
    "baseline.py": [("if control.budget.max_steps < STEPS:", "if False:")],
    "desk.py": [("if old is None or new < old:", "if False:")],
}


class GuardTests(unittest.TestCase):
    def test_ten_thousand_random_runs(self):
        writes = run_chaos(self, runs=10_000)
        print(f"{writes} of 10,000 runs wrote")
        self.assertGreater(writes, 500)

    def test_removing_any_guard_fails_a_test(self):
        for file, edits in GUARDS.items():
            for find, replacement in edits:
                with self.subTest(file=file, guard=find, now=replacement):
                    bug = Bug("removed", f"access/{file}", find, replacement, hint="")
                    self.assertTrue(suite_catches(bug, "access.test_rules"))
