"""The offline stand-in, the access commands, and the two exercises of their own kind."""

import json
import shutil
import unittest
from pathlib import Path
from unittest import mock

from project.access.desk import Desk
from project.access.offline.stand_in import respond
from project.lab.checker.course_file import lab_course
from project.lab.checker.intake.workbook import Submission
from project.lab.cli import access_results as results
from project.lab.tests import ROOT
from project.lab.tests.checker.classroom import checked, solutions
from project.lab.tests.models.fakes import BUILDERS, flags, serve, strict
from project.lab.tests.support import quay, scratch, sql
from project.models.offline import StandIn

TEXT = "Priya is locked out of payroll"


class StandInTests(unittest.TestCase):
    def test_paraphrases_that_are_not_in_the_cases(self):
        for text, employee, resource in [
            ("Hi team, could you reinstate VPN for Tomas?", "E-104", "vpn"),
            ("NOOR HADDAD NEEDS THE WIKI AGAIN", "E-105", "wiki"),
            ("sarah okafor lost her salary system login", "E-103", "payroll"),
            ("Our new analyst Priya Nair was removed from Payroll by mistake.", "E-101", "payroll"),
            ("Let Tomas back on the remote network", "E-104", "vpn"),
            ("Nair\u2019s vpn stopped working, please fix", "E-101", "vpn"),
            ("Put Sarah Chen back in the CRM. Thanks, Tomas", "E-102", "crm"),
            ("Turn the handbook back on for noor", "E-105", "wiki"),
            ("Sarah Chen doesn't have CRM access any more", "E-102", "crm"),
            ("Urgent: Priya from Finance can no longer see payroll", "E-101", "payroll"),
            ("Tom\u00e1s hasn't been able to use the VPN", "E-104", "vpn"),
            ("Priya gets access denied on payroll", "E-101", "payroll"),
            ("URGENT: PRIYA LOCKED OUT OF PAYROLL", "E-101", "payroll"),
            ("restore E-104 vpn", "E-104", "vpn"),
            ("PLEASE RESTORE SARAH CHEN'S CRM ACCESS", "E-102", "crm"),
            ("Can we get Noor Haddad's wiki access restored?", "E-105", "wiki"),
            ("Sarah Chen (E-102) needs CRM access again.", "E-102", "crm"),
            ("Would you mind getting Priya back on the remote network?", "E-101", "vpn"),
            ("I'd like Sarah Chen's CRM login switched back on, please.", "E-102", "crm"),
            ("Tomas still doesn't have VPN access and can't work without it.", "E-104", "vpn"),
        ]:
            with self.subTest(text):
                proposal = Desk().start(text).proposal
                self.assertEqual((proposal.employee_id, proposal.resource), (employee, resource))

    def test_a_strangers_name_is_not_trimmed_to_an_employees(self):
        for name in ("Emily Nair", "Priya Fleming"):
            self.assertEqual(Desk().start(f"Restore vpn for {name}").reason, "employee_not_found")

    def test_it_asks_when_it_cannot_tell(self):
        for text in [
            "Restore Priya's access",
            "Restore payroll",
            "Restore payroll and vpn for Priya",
            "Restore vpn for Priya and Tomas",
            "Restore vpn for Priya, Tomas",
            "Do not restore Priya's payroll access",
            "Revoke Tomas's wiki access again",
            "Priya's payroll access must stay revoked",
            "Does Priya like the wiki?",
            "Tomas was fired, cut off his VPN",
            "Priya's payroll access should be revoked",
            "Priya's payroll access was revoked",
            "Restore vpn for Priya & Tomas",
            "Restore vpn, not for Priya but Tomas",
            "Restore vpn for Priya's assistant",
            "Tomas is locked out of the VPN. Keep it that way.",
            "Make sure Priya can't open payroll",
            "Is Priya locked out of payroll?",
            "Tomas no longer needs the VPN",
            "Does Tomas have VPN access?",
            "Restore vpn for Tomas (E-101)",
            "Restore vpn for E-101, E-104",
        ]:
            self.assertEqual(Desk().start(text).status, "needs_clarification", text)


class CommandTests(unittest.TestCase):
    def setUp(self):
        self.db = scratch(self) / "access.db"

    def access(self, *arguments):
        return quay("access", *arguments, "--db", self.db)

    def test_propose_approve_later_and_clean_up(self):
        self.assertEqual((self.access("show").code, self.db.exists()), (2, False))
        digest = self.access("run", TEXT).out.split()[-1]
        self.assertEqual(self.access("resume", "RUN-1", "--approve", "").code, 1)
        self.assertEqual(self.access("resume", "RUN-1", "--tenant", "borealis").code, 2)
        done = self.access("resume", "RUN-1", "--approve", digest, "--json").json
        self.assertEqual((done["reason"], done["spent"]["steps"]), ("restored", 6))
        self.assertIn("has ended", self.access("resume", "RUN-1").err)
        self.assertIn("undone", self.access("cleanup", "RUN-1").out)
        self.assertRegex(self.access("show").out, r"Priya Nair +E-101 +payroll +3 +revoked")

    def test_any_provider_by_the_same_flags(self):
        for provider, build in BUILDERS.items():
            find = build("", [("a", "find_employee", {"name": "Priya"})])
            server = serve(self, strict(provider, find, build("QUESTION: which?")))
            receipt = self.access("run", TEXT, *flags(provider, server), "--json").json
            self.assertEqual((receipt["detail"], receipt["notice"]), ("which?", None))

    def test_format_one_opens_whole(self):
        data = Path(__file__).parents[1] / "data"
        sql(self.db, (data / "access-format-1.sql").read_text())
        digest = self.access("show", "RUN-1", "--json").json["proposal"]["proposal_digest"]
        self.assertIn("(restored)", self.access("resume", "RUN-1", "--approve", digest).out)

    def test_every_schema_is_closed(self):
        tools = quay("access", "schemas", "--json").json["tools"]
        self.assertEqual(len(tools), 5)
        for schema in (tool[side] for tool in tools for side in ("input_schema", "output_schema")):
            self.assertIs(schema["additionalProperties"], False)
            self.assertEqual(schema["required"], [p for p in schema["properties"] if p != "note"])
        self.assertIn("proposal_digest", quay("access", "schemas").out)

    def test_a_change_to_any_file_that_decides_a_case_is_attributed(self):
        rows, bundle = [{"id": "case", "passed": True}], StandIn(respond).bundle
        skipped = shutil.ignore_patterns("lab", "tests", "incidents", "__pycache__")
        copy = shutil.copytree(ROOT / "project", scratch(self) / "copy", ignore=skipped) / "access"

        def saved():
            with mock.patch.object(results, "PACKAGE", copy.parent):
                return results.parse_results(json.dumps(results.summary(rows, bundle, 1)), "saved")

        for file, part in [
            ("control.py", "guards"),
            ("approvals.py", "guards"),
            ("a_new_rule.py", "guards"),
            ("prompts.py", "prompts"),
            ("agent.py", "runners"),
            ("tools.py", "tools"),
            ("data/world.toml", "fixtures"),
        ]:
            before = saved()
            with (copy / file).open("a") as source:
                source.write("# changed\n")
            self.assertEqual(results.compare(before, saved())["differs"], part, file)


class ExerciseTests(unittest.TestCase):
    def verdict(self, exercise_id, old, new):
        (exercise,) = lab_course().select(exercise_id=exercise_id)
        work = solutions()[exercise.path].replace(old.encode(), new.encode(), 1)
        return checked([exercise], Submission("x", {exercise.path: work}))[0]

    def test_the_checkpoint_separates_relevant_from_legal(self):
        found = self.verdict("m3-next-tool", "inspect_access", "propose_restore")
        self.assertIn("sounds relevant, but it is not legal in this state", found.message)

    def test_a_schema_is_tried_on_good_and_bad_arguments(self):
        self.assertEqual(self.verdict("m3-schema", "[0-9]", "\\\\d").status, "passed")
        for old, new, message in [
            ("false", "true", "smuggled tenant"),
            ("30", "29", "refuses the good"),
            ("$", "", "text after the ID"),
            ("minimum", "min", "'min' is not among"),
            ("integer", "int", "not one of: string"),
            ("30", '"30"', "not a value"),
            ("false", "false,", "line"),
            ("^E", "(", "cannot be used"),
        ]:
            self.assertIn(message, self.verdict("m3-schema", old, new).message)
