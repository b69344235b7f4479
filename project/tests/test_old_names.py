"""What moved.py and retired.py keep for earlier releases really works.

Each test imports for itself, since a planted bug gives fresh modules.
"""

import contextlib
import io
import unittest
from importlib import import_module

from project.course.bugs import Bug, planted
from project.course.course_file import lab_course
from project.support.moved import MOVED
from project.support.places import PACKAGE
from project.support.retired import RETIRED
from project.tests.course.classroom import write_folder
from project.tests.support import scratch

TEXT = "Restore Priya Nair's access to payroll."
FIND = ("find_employee", {"name": "Priya Nair"})


def marker_in(module):
    """A bug that only shows that it is there."""
    file = module.removeprefix("project.").replace(".", "/") + ".py"
    source = (PACKAGE / file).read_text("utf-8")
    return Bug("marker", file, source, source + "\nPLANTED = True\n", hint="")


def open_run(*replies, max_steps=10):
    from project.access.contracts import Budget
    from project.access.desk import Desk
    from project.models.offline import Scripted
    from project.models.seam import Reply

    desk = Desk(model=Scripted(*map(Reply, replies)))
    return desk.open(TEXT, budget=Budget(max_steps=max_steps))


def plain_and_with_a_bug_in(module):
    def decorate(test):
        def twice(self):
            with self.subTest("plain"):
                test(self)
            with self.subTest("with a bug"), planted(marker_in(module)):
                test(self)
                self.assertTrue(import_module(module).PLANTED)

        return twice

    return decorate


class MovedModules(unittest.TestCase):
    def test_an_old_path_gives_the_very_same_objects(self):
        for old_name, new_name in MOVED.items():
            old, new = import_module(old_name), import_module(new_name)
            for name in [name for name in vars(new) if not name.startswith("_")]:
                self.assertIs(getattr(old, name), getattr(new, name), f"{old_name}.{name}")

    def test_an_old_path_meets_a_planted_bug_only_while_it_is_planted(self):
        for old_name in ("project.access.wording", "project.access.cases"):  # a file and a folder
            import_module(old_name)
            with planted(marker_in(MOVED[old_name])):
                self.assertTrue(import_module(old_name).PLANTED)
            self.assertFalse(hasattr(import_module(old_name), "PLANTED"))

    def test_every_module_with_retired_names_exists(self):
        self.assertEqual([import_module(name).__name__ for name in RETIRED], list(RETIRED))


class RetiredNames(unittest.TestCase):
    def assert_halts(self, reason, call, *arguments):
        from project.access.contracts import Halt

        with self.assertRaises(Halt) as caught:
            call(*arguments)
        self.assertEqual(caught.exception.reason, reason)

    @plain_and_with_a_bug_in("project.access.control")
    def test_step_ask_and_recheck_raise_the_runs_ending(self):
        control = open_run("Hello.", max_steps=1)
        control.recheck()
        self.assertEqual(control.ask("Be brief.", ["Hi."]).text, "Hello.")
        self.assertEqual(control.step(*FIND)["result"]["employee_id"], "E-101")
        self.assert_halts("step_budget_exhausted", control.step, *FIND)

        control = open_run("")
        self.assert_halts("empty_reply", control.ask, "Be brief.", ["Hi."])

        control = open_run()
        self.assert_halts("unknown_tool", control.step, "make_admin", {})
        self.assert_halts("unknown_tool", control.recheck)

    def test_step_goes_through_the_code_that_a_bug_changes(self):
        bug = Bug(
            "free", "access/control.py", "self.spent.steps += 1", "pass", "", within="Control.take"
        )
        with planted(bug):
            control = open_run()
            control.step(*FIND)
        self.assertEqual(control.spent.steps, 0)

    @plain_and_with_a_bug_in("project.access.tools")
    def test_a_tool_that_is_called_directly_meets_the_guards(self):
        tools = open_run().tools
        self.assertEqual(tools.find_employee("Priya").employee_id, "E-101")
        self.assert_halts("ambiguous_employee", tools.find_employee, "Tomas")
        self.assert_halts("out_of_order", tools.apply_restore, "0" * 64)
        self.assert_halts("unknown_tool", tools.call, "has_written", {})
        self.assertIsNone(tools.refuse_a_used_approval())

    @plain_and_with_a_bug_in("project.access.world")
    def test_restore_takes_a_runs_id_and_an_old_subclass_keeps_the_takeover_check(self):
        from project.access.approvals import approve
        from project.access.desk import Desk
        from project.access.world import TakenOver, World

        class Overtaken(World):
            def restore(self, proposal, run_id):
                desk.resume(run_id.strip())
                super().restore(proposal, run_id.strip())

        desk = Desk(Overtaken(), clock=lambda: 0)
        proposal = desk.start(TEXT).proposal
        self.assertRaises(TakenOver, desk.resume, "RUN-1", approve(proposal, 0))
        self.assertIsNone(desk.world.used_by("acme", proposal.proposal_digest))
        with World() as world:
            world.restore(proposal, run_id="mine")
            self.assertEqual(world.used_by("acme", proposal.proposal_digest), "mine")

    @plain_and_with_a_bug_in("project.access.baseline")
    def test_normalize_gives_a_reading_or_raises(self):
        from project.access.baseline import normalize

        reading = normalize(open_run('{"employee": "Priya", "resource": "vpn"}'), TEXT)
        self.assertEqual(reading, {"employee": "Priya", "resource": "vpn"})
        self.assert_halts("malformed_reading", normalize, open_run("No idea."), TEXT)

    @plain_and_with_a_bug_in("project.access.prompts")
    def test_only_a_question_halts(self):
        from project.access.prompts import halt_on_a_question

        self.assertIsNone(halt_on_a_question("It is done."))
        self.assert_halts("unclear_request", halt_on_a_question, "QUESTION: Which Priya?")

    @plain_and_with_a_bug_in("project.access.desk")
    def test_a_runner_may_end_its_run_by_raising(self):
        from project.access.contracts import Halt
        from project.access.desk import LIMITS, Desk

        def give_up(control):
            raise Halt("failed", "no_progress", "I give up.")

        receipt = Desk(runners={"mine": give_up}).start(TEXT, runner="mine")
        self.assertEqual((receipt.reason, receipt.detail), ("no_progress", "I give up."))
        self.assertEqual(LIMITS["max_steps"], "step_budget_exhausted")

    @plain_and_with_a_bug_in("project.incidents.evaluation.english.attachment")
    def test_metric_of_finds_the_metric_on_either_side(self):
        from project.incidents.evaluation.attachment import Context, metric_of

        before, _ = metric_of(Context("the error rate rose to ", ""), "%")
        after, _ = metric_of(Context("we saw a ", " error rate"), "%")
        self.assertEqual((len(before), after), (1, before))
        self.assertEqual(metric_of(Context("we saw ", ""), "%"), (set(), ("", "")))

    @plain_and_with_a_bug_in("project.incidents.evaluation.english.cues")
    def test_words_allows_a_gap_of_so_many_words(self):
        from project.incidents.evaluation.cues import words

        pattern = words("rose ~2 after")
        self.assertRegex("it rose very fast after noon", pattern)
        self.assertNotRegex("it rose very very fast after noon", pattern)

    @plain_and_with_a_bug_in("project.incidents.evaluation.stance")
    def test_claim_strength_and_positions_sort_sentences(self):
        from project.incidents.evaluation.positions import claim_strength, positions
        from project.incidents.evaluation.sentences import sentences
        from project.incidents.fixtures import load

        for strength, sentence in {
            "causal": "The release caused the outage.",
            "hedged": "The release may have caused the outage.",
            "correlational": "Latency rose after the release.",
            "none": "Did the release cause the outage?",
        }.items():
            self.assertEqual(claim_strength(sentence), strength)
        answer = sentences("We were paged. The deployment caused the errors.")
        self.assertEqual(positions(answer, load("INC-001")), ["none", "causal"])

    @plain_and_with_a_bug_in("project.incidents.evaluation.stance")
    def test_links_gives_each_statement_of_cause_in_a_clause(self):
        from project.incidents.evaluation.stance import Strength, clauses, links

        first, second = clauses("it may be due to load, but the drug reduced pain")
        self.assertEqual([link.strength for link in links(first)], [Strength.HEDGED])
        self.assertEqual(
            [(link.cue, link.outright) for link in links(second)], [("reduced", False)]
        )

    @plain_and_with_a_bug_in("project.course.checking.source")
    def test_a_learners_tests_are_read_from_files(self):
        from project.course.source import asserting_functions, defined_tests

        source = b"def check(x): assert x\ndef idle(): pass\ndef test_it(): check(1)\n"
        folder = write_folder(scratch(self), {"test_mine.py": source})
        found = asserting_functions(folder)
        self.assertEqual(found & {"check", "idle", "test_it"}, {"check", "test_it"})
        self.assertEqual(defined_tests(folder / "test_mine.py"), [("test_it", 3)])

    @plain_and_with_a_bug_in("project.classroom.submissions")
    def test_read_class_gives_a_submission_for_each_learner(self):
        from project.course.submissions import read_class, read_workbook

        files = {f"{name}/module1/answers.md": b"## m1-truth\nMine." for name in ("Ada", "Bo")}
        folder = write_folder(scratch(self), files)
        self.assertEqual([each.name for each in read_class([folder])], ["Ada", "Bo"])
        self.assertEqual(read_workbook(folder / "Bo").name, "Bo")

    @plain_and_with_a_bug_in("project.cli.access")
    def test_the_access_commands_defaults(self):
        from project.cli.access import DEFAULTS

        self.assertEqual(DEFAULTS, {"db": "access.db", "tenant": "acme", "actor": "helpdesk"})

    @plain_and_with_a_bug_in("project.views.run_page")
    def test_save_page_writes_the_page(self):
        from project.views.run_page import save_page

        path = scratch(self) / "page.html"
        with contextlib.redirect_stderr(io.StringIO()):
            save_page(str(path), b"<p>Hello")
        self.assertEqual(path.read_bytes(), b"<p>Hello")


class ExerciseListTests(unittest.TestCase):
    def test_the_one_list_is_the_labs_course(self):
        old = import_module("project.course.exercises")
        self.assertEqual(old.all_exercises(), lab_course().exercises)
        self.assertEqual([e.id for e in old.select(1, "M1-Bounds")], ["m1-bounds"])
        self.assertEqual(old.select_modules([2, 1]), old.select(1) + old.select(2))
        self.assertEqual(old.all_bugs()["table-not-consulted"].file, "engine.py")
