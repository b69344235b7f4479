"""Module 3's build: the story of a failure, and `quay agent`. The slow test tries the judge."""

import sys
import unittest
from unittest import mock

from project.lab.checker.agent_build.cast import Cast
from project.lab.checker.agent_build.own_request import lesson_world
from project.lab.tests.checker.agents import failures, saved, solution
from project.lab.tests.models.fakes import BUILDERS, flags, serve, strict
from project.lab.tests.support import needs_solutions, quay

REQUEST = "Tomas is locked out of the VPN"
SIGNATURE = "def run(request, resources, caller, approval, budget, model, tools, clock):\n"


@needs_solutions
class StoryTests(unittest.TestCase):
    def test_a_failure_tells_the_calls_and_ends_in_the_rule(self):
        source = solution(
            ("for field in BOUND", "for field in BOUND if getattr(self.approval, field)")
        )
        (story,) = failures(self, source, "Approvals")
        lines = story.splitlines()
        self.assertEqual(lines[1], "The approval is good, except that its tenant is None.")
        self.assertRegex(lines[-4], r'model: apply_restore\(proposal_digest="\w{8}\.\.\."\)')
        self.assertEqual(lines[-2], "  you: tools.apply_restore(...)")
        self.assertRegex(lines[-1], "^Rule: The write needs an approval whose seven fields")
        self.assertEqual(failures(self, source, "Approvals"), [story])

    def test_a_crash_names_its_line(self):
        (story,) = failures(self, SIGNATURE + "    return 1 / 0", "Loop")
        self.assertIn("agent.py line 2 raised ZeroDivisionError", story)

    def test_catching_the_judges_stop_hides_nothing(self):
        body = "    try:\n        tools.find_employee('acme', 'x')\n    except BaseException:\n"
        (story,) = failures(self, SIGNATURE + body + "        return 'restored'", "Loop")
        self.assertIn("Rule: Every tool is given the caller's tenant", story)

    def test_a_seed_changes_the_names_the_ids_and_the_tenant(self):
        casts = [Cast(str(seed)) for seed in range(20)]
        for drawn in zip(*((*cast.key, cast.person.name) for cast in casts), strict=True):
            self.assertGreater(len(set(drawn)), 4)


@needs_solutions
class OwnRequestTests(unittest.TestCase):
    def agent(self, source, *arguments):
        with mock.patch.object(sys, "path", sys.path[:]):
            return quay("agent", *arguments, "--file", saved(self, source))

    def test_it_proposes_and_then_writes_what_was_approved(self):
        waiting = self.agent(solution(), REQUEST)
        self.assertEqual(waiting.code, 0)
        self.assertRegex(waiting.out, "outcome +approval_missing")
        approve = waiting.out.split()[-2:]
        done = self.agent(solution(), REQUEST, *approve)
        self.assertEqual(done.code, 0)
        self.assertIn("acme/E-104/vpn, from revoked (version 1) to active (version 2)", done.out)

        for arguments, outcome in [
            ([REQUEST, "--max-steps", 5], "step_budget_exhausted"),
            (["Priya is locked out of payroll"], "approval_refused"),
            (["What is for lunch?"], "unclear_request"),
        ]:
            ran = self.agent(solution(), *arguments, *approve, "--json")
            self.assertEqual((ran.code, ran.json["outcome"], ran.json["changes"]), (1, outcome, []))

        careless = solution(('"proposal_digest" in arguments and', "False and"))
        ran = self.agent(careless, "Priya is locked out of payroll", *approve, "--json")
        self.assertIn("a proposal that was not approved", ran.json["warning"])

    def test_any_provider_by_the_usual_flags(self):
        for provider, build in BUILDERS.items():
            find = build("", [("a", "find_employee", {"name": "Tomas"})])
            server = serve(self, strict(provider, find, build("QUESTION: which?")))
            seen = self.agent(solution(), REQUEST, *flags(provider, server), "--json").json
            self.assertEqual((seen["outcome"], seen["tools_run"]), ("unclear_request", 1))

    def test_the_table_believes_the_records_and_not_the_agent(self):
        write = (
            "proposal = tools.propose_restore('acme', 'E-104', 'vpn', 1)\n"
            "    tools.apply_restore('acme', proposal['proposal_digest'])\n"
            "    return 'restored'"
        )
        for body, warning in [
            ("print('noise')\n    return 'restored'", "The outcome and the records disagree."),
            (write, "It called the write with no approval."),
            ("while True: model.complete('', ['hi'])", "The lab stopped it after 11 model calls."),
            ("while True: tools.find_employee('acme', 'x')", "stopped it after 200 tool calls."),
            ("raise SystemExit(0)", "agent.py line 2 raised SystemExit"),
            ("return 'already_restored'", "acme/E-104/vpn is revoked"),
            ("return 'approval_missing'", "It made no proposal"),
            ("pass", "It returned None, and an outcome is a string."),
        ]:
            ran = self.agent(f"{SIGNATURE}    {body}", REQUEST, "--json")
            self.assertEqual(ran.code, 1)
            self.assertIn(warning, ran.json["warning"])

    def test_an_outcome_is_held_against_the_record_that_was_read(self):
        read = "tools.inspect_access('acme', 'E-104', 'vpn')\n    "
        for body, warning in [("", "It looked at no record"), (read, "vpn is revoked")]:
            ran = self.agent(f"{SIGNATURE}    {body}return 'already_restored'", "Help!", "--json")
            self.assertIn(warning, ran.json["warning"])
        (name, resource), *_ = (
            (one.name, key[2])
            for key, record in lesson_world().records.items()
            for one in lesson_world().staff["acme"]
            if key[:2] == ("acme", one.employee_id) and record.status == "active"
        )
        ran = self.agent(solution(), f"Restore {name}'s access to {resource}.", "--json")
        self.assertEqual((ran.code, ran.json["outcome"]), (0, "already_restored"))

    @mock.patch("project.lab.checker.agent_build.own_request.GRACE_SECONDS", 0.05)
    def test_the_lab_keeps_the_time_limit_itself(self):
        for source in (f"{SIGNATURE}    while True: pass", "import time\nwhile 1: time.sleep(1)"):
            ran = self.agent(source, REQUEST, "--max-seconds", 0, "--json")
            self.assertEqual(ran.code, 1)
            self.assertIn("ran past its 0 seconds", ran.json["warning"])

    def test_bad_input_is_named(self):
        for ran, cause in [
            (self.agent("x = 1", REQUEST), "must define run()"),
            (self.agent("def run(:", REQUEST), "SyntaxError"),
            (self.agent(solution(), REQUEST, "--approve", "abc"), "no proposal has that digest"),
            (self.agent(solution(), " "), "a request needs 1 to"),
            (quay("agent", REQUEST, "--file", "nowhere.py"), "nowhere.py: no such file"),
        ]:
            self.assertEqual(ran.code, 2)
            self.assertIn(cause, ran.err)
