"""Ten thousand random runs, and the removal of each guard in turn."""

import unittest

from project.access import guards
from project.lab.checker.bugs import Bug
from project.lab.tests.support import suite_catches
from project.tests.access.chaos import run_chaos

# The exercises' own planted bugs cover further guards; slow_bugs.py proves those.
# (within, find, replace)
DIFFERS = "getattr(approval, name) != getattr(proposal, name)"
FIELDS = ["tenant", "employee_id", "resource", "action", "policy_version", "proposal_digest"]


def unbound(within, query, condition):
    """The query with one condition made always true."""
    return within, repr(query), repr(query.replace(condition, "? NOTNULL"))


LOAD = "SELECT record, checksum FROM runs WHERE tenant = ? AND actor = ? AND run_id = ?"
TENANT = "tenant = ?"
ROW = "guard.when is when"
EDITS = {
    "access/approvals.py": [
        ("check_approval", "raise halt(Reason.APPROVAL_MISSING, ...)", "return 0.0"),
        *(("check_approval", DIFFERS, f"name != {name!r} and {DIFFERS}") for name in FIELDS),
        ("check_approval", "expiry <= now + LIFETIME", "True"),
        ("check_approval", "now >= expiry", "False"),
        ("propose", "[*who, ..., policy_version, record.version]", "[*who, policy_version]"),
    ],
    "access/guards.py": [
        *(("ask", ROW, f"{ROW} and guard.name != {row.name!r}") for row in guards.GUARDS),
        ("values_were_given", "not given", "False"),
        ("values_were_given", "any(...)", "False"),
    ],
    "access/tools.py": [("Tools.apply_restore", "self.has_written()", "False")],
    "access/world.py": [
        unbound(
            "World.employees", f"SELECT employee_id, name FROM employees WHERE {TENANT}", TENANT
        ),
        unbound("World.resources", f"SELECT resource, about FROM resources WHERE {TENANT}", TENANT),
        unbound("ONE_RECORD", "tenant = ? AND employee_id = ? AND resource = ?", TENANT),
        ("World.restore", "proposal.policy_version", "self.policy_version(proposal.tenant)"),
        ("World.restore", "self._is_current(ticket)", "True"),
        ("World.restore", "update.rowcount == 0", "False"),
    ],
    "access/control.py": [
        ("Control.ask_model", "model.worst_cost(..., ..., ...)", "0"),
        ("Control.ask_model", "self._check_budgets(..., ...)", "self.ending"),
        ("Control.ask_model", "OpenCall(..., ...)", "None"),
        ("Control.take", "self.save()", "None"),
        ("Control.begin", "self._look_again()", "None"),
        ("Control.begin", "self.tools.has_written()", "False"),
    ],
    "access/receipts.py": [
        unbound("load", LOAD, TENANT),
        unbound("load", LOAD, "actor = ?"),
        ("save", "raise TakenOver(..., ...)", "pass"),
        ("Receipt.raise_limits", "old is None or new < old", "False"),
    ],
    "access/baseline.py": [("restore_access", "control.budget.max_steps < STEPS", "False")],
}


class GuardTests(unittest.TestCase):
    def test_ten_thousand_random_runs(self):
        writes = run_chaos(self, runs=10_000)
        print(f"{writes} of 10,000 runs wrote")
        self.assertGreater(writes, 500)

    def test_removing_any_guard_fails_a_test(self):
        for file, edits in EDITS.items():
            for within, find, replacement in edits:
                with self.subTest(within=within, guard=find, now=replacement):
                    bug = Bug("removed", file, find, replacement, hint="", within=within)
                    bug.source()  # A lost anchor is an error here, and no catch.
                    self.assertTrue(
                        suite_catches(bug, "tests.access.test_rules", "lab.tests.access.test_races")
                    )
