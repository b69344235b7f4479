"""Past a limit, a command says so at once."""

import unittest
from unittest import mock

from project.lab.tests.support import quay, scratch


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
        with mock.patch("project.lab.cli.explore.PROGRESS_STATES", 100):
            self.assertIn("200 states so far", quay("explore", "--max-attempts", 1).err)
