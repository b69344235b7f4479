"""What every command has in common."""

import argparse
import contextlib
import io
import os
import re
import shlex
import unittest
from unittest import mock

from project import __version__
from project.lab.cli.main import COMMANDS, build_parser
from project.lab.tests.support import python, quay, scratch, sql
from project.lab.views.console import guarded, say


def parsers(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from parsers(inner)


class Terminal(io.StringIO):
    def isatty(self):
        return True


class CommandLineTests(unittest.TestCase):
    def test_every_help_ends_with_an_example_that_parses(self):
        top = build_parser(list(COMMANDS))
        for parser in parsers(top):
            example = parser.format_help().splitlines()[-1].strip()
            self.assertTrue(example.startswith(parser.prog), parser.prog)
            self.assertTrue(top.parse_args(shlex.split(example)[1:]).run)
            self.assertEqual([a.dest for a in parser._actions if not (a.help or a.choices)], [])

    def test_the_map_the_version_and_the_lessons(self):
        self.assertIn("demo 1", quay().out.splitlines()[-1])
        self.assertEqual(quay("--version").out, f"North Quay Lab {__version__}\n")
        for number in (1, 2, 3, 4, 5):
            lesson = quay("lesson", number).out
            for part in (
                f"# Lesson {number}:",
                "You need",
                "Allow about",
                "What this does not show",
            ):
                self.assertIn(part, " ".join(lesson.split()))

    def test_an_installed_lesson_has_no_path_that_needs_a_clone(self):
        self.enterContext(mock.patch("project.lab.cli.lesson.INSTALLED", True))
        for number in (1, 2, 3, 4, 5):
            lesson = quay("lesson", number).out
            for link in re.findall(r"\]\((?!https:|#)([^)#]+)", lesson):
                self.assertTrue(os.path.isabs(link), link)
            self.assertNotRegex(lesson, r"(?m)^\$ .*(python3 project| solutions/)")

    def test_a_mistake_is_a_message_on_stderr_and_exit_code_two(self):
        self.enterContext(contextlib.chdir(scratch(self)))
        with open("file", "w") as file:
            file.write("text")
        for call in [
            "nonsense",
            "demo 9",
            "init file",
            "check file",
            "hint m9-x",
            "compare nowhere --out report",
            "audit --html .",
            "audit --html file",
            "job show A --db .",
            "access run ' ' --db :memory:",
            "access run x --db :memory: --tenant nobody",
            "access run x --db :memory: --max-cost 1",
            "access compare file file",
            "access cases --repeat 0",
            "incident evaluate INC-001 nowhere",
            "incident run INC-001 --timeout nan",
            "incident verify nowhere",
            "incident benchmark --out .",
            "probe --provider chat",
        ]:
            ran = quay(*shlex.split(call))
            self.assertEqual((ran.code, ran.out, "error: " in ran.err), (2, "", True), call)

    @unittest.skipIf(os.name == "nt", "making a link needs a privilege there")
    def test_a_loop_of_links_is_an_error_wherever_something_is_written(self):
        loop = scratch(self) / "loop"
        loop.symlink_to(loop)
        for call in ("handout --skip-proof", "init", "audit --html", "incident benchmark --out"):
            self.assertEqual(quay(*call.split(), loop).code, 2, call)

    def test_a_mistaken_run_begins_nothing_and_a_damaged_store_is_named(self):
        store = ["--db", scratch(self) / "access.db"]
        for mistake in (["x", "--tenant", "nobody"], [" "], ["x", "--max-steps", "9" * 400]):
            self.assertEqual(quay("access", "run", *mistake, *store).code, 2)
        for mistake in (["E-999", "x"], ["E-101", "x" * 999], ["E-101", "--tenant", "nobody"]):
            self.assertEqual(quay("access", "plant", *mistake, *store).code, 2)
        self.assertEqual(quay("access", "show", *store, "--json").json["runs"], [])
        quay("access", "run", "x", *store)
        sql(store[1], "UPDATE employees SET employee_id = 'E-9' WHERE employee_id = 'E-101'")
        self.assertIn("damaged", quay("access", "show", *store).err)

    def test_a_value_of_the_wrong_type_in_an_access_store_is_named(self):
        sound, damaged = scratch(self) / "sound.db", scratch(self) / "damaged.db"
        quay("access", "run", "Priya is locked out of payroll", "--db", sound)
        for table, column, value in [
            ("runs", "run_id", "NULL"),
            ("runs", "revision", "'two'"),
            ("resources", "about", "x'ff00'"),
            ("employees", "name", "-5"),
            ("access", "version", "1.5"),
            ("tenants", "runs_begun", "NULL"),
        ]:
            damaged.write_bytes(sound.read_bytes())
            sql(damaged, f"UPDATE {table} SET {column} = {value} WHERE rowid = 1")
            ran = quay("access", "resume", "RUN-1", "--db", damaged)
            self.assertEqual((ran.code, f"{table}.{column}" in ran.err), (2, True), ran.err)

    def test_ctrl_c_is_no_traceback(self):
        with contextlib.redirect_stderr(io.StringIO()) as err:
            self.assertEqual(guarded(mock.Mock(side_effect=KeyboardInterrupt)), 1)
        self.assertEqual(err.getvalue(), "Interrupted.\n")

    @unittest.skipIf(os.name == "nt", "there is no colour on Windows")
    def test_colour_is_ours_alone_and_only_for_a_terminal_that_wants_it(self):
        for stream, environment, escapes in [
            (Terminal(), {}, 2),
            (Terminal(), {"NO_COLOR": "1"}, 0),
            (io.StringIO(), {}, 0),
        ]:
            with contextlib.redirect_stdout(stream), mock.patch.dict(os.environ, environment, True):
                say("a model's \x1b[2J text", "red")
            self.assertEqual(stream.getvalue().count("\x1b"), escapes)

    def test_text_that_the_console_cannot_show_is_spelt_out(self):
        call = ["-m", "project", "job", "start", "\u674e", "--db", ":memory:"]
        self.assertIn("\\u674e", python(*call, PYTHONIOENCODING="ascii").out)

    def test_a_demo_imports_only_what_it_needs(self):
        ran = python("-X", "importtime", "-m", "project", "demo", 1)
        self.assertIn("project.workflow", ran.err)
        self.assertNotRegex(ran.err, r"project\.(engine|course|models|access|incidents)")
