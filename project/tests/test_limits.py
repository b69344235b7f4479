"""Past a limit, or kept waiting, a command says so at once."""

import contextlib
import logging
import sqlite3
import unittest
from unittest import mock

from project.tests.support import quay, scratch


class LimitTests(unittest.TestCase):
    def test_deeply_nested_data_gets_one_refusal_from_every_reader(self):
        folder = scratch(self)
        toml, answer, out = folder / "deep.toml", folder / "answer.md", folder / "out"
        answer.write_text("CPU rose.")
        for depth in (150, 100_000):
            nest = "[" * depth + "]" * depth
            toml.write_text(f"bundle = {nest}")
            (folder / "results.json").write_text(f'{{"format": {nest}}}')
            for command in (
                ["incident", "show", toml],
                ["incident", "benchmark", "--bundles", toml, "--out", out],
                ["incident", "evaluate", "INC-001", answer, "--judge", toml],
                ["access", "compare", folder, folder],
            ):
                ran = quay(*command)
                self.assertEqual(ran.code, 2)
                self.assertRegex(ran.err, r"(deep.toml|results.json).*nested too deeply.*100")

    def test_a_cost_cap_that_caps_nothing_is_refused(self):
        out = scratch(self) / "pack"
        for cap in ("inf", "nan", "1e300", "-1"):
            prices = ["--price-in", 1, "--price-out", 1]
            ran = quay("incident", "benchmark", "--out", out, *prices, f"--max-cost={cap}")
            self.assertEqual((ran.code, "--max-cost" in ran.err, out.exists()), (2, True, False))

    def test_an_exploration_too_large_to_finish_is_refused(self):
        ran = quay("explore", "--max-attempts", 20, "--max-steps", 120)
        self.assertEqual((ran.code, "limit is 6 attempts" in ran.err), (2, True))
        self.assertEqual(quay("explore", "--max-attempts", 20, "--max-steps", 2).code, 0)

    def test_a_long_exploration_shows_its_progress(self):
        with mock.patch("project.cli.explore.PROGRESS_STATES", 100):
            self.assertIn("200 states so far", quay("explore", "--max-attempts", 1).err)


class LockedStoreTests(unittest.TestCase):
    def setUp(self):
        self.path = scratch(self) / "store.db"

    def lock(self):
        holder = self.enterContext(contextlib.closing(sqlite3.connect(self.path)))
        holder.execute("BEGIN IMMEDIATE")
        return holder

    def once_it_says_that_it_waits(self, action):
        return mock.patch.object(
            logging.getLogger("project.support.database"), "warning", side_effect=action
        )

    def test_it_says_that_it_is_waiting_and_goes_on_when_the_lock_is_freed(self):
        quay("job", "start", "A", "--db", self.path)
        holder = self.lock()
        with self.once_it_says_that_it_waits(lambda *_: holder.rollback()) as said:
            self.assertEqual(quay("job", "run", "A", "--db", self.path).code, 0)
        self.assertIn(str(self.path), said.call_args.args)

    def test_ctrl_c_ends_the_wait_and_tidying_up_does_not_begin_another(self):
        def runner(control):
            self.lock()
            control.take("find_employee", {"name": "Priya"})

        self.enterContext(mock.patch.dict("project.access.desk.RUNNERS", agent=runner))
        with self.once_it_says_that_it_waits(KeyboardInterrupt) as said:
            ran = quay("access", "run", "Restore Priya's payroll", "--db", self.path)
        self.assertEqual((ran.code, ran.err, said.call_count), (1, "Interrupted.\n", 1))
