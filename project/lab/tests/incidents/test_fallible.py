"""The fallible model: seeded, honest about itself, and bound by its rates."""

import json
import unittest

from project.incidents.evaluation.layers import evaluate
from project.incidents.fallible import RATES, Fallible
from project.incidents.fixtures import load
from project.incidents.runner import PATTERNS, run_pattern
from project.incidents.stand_in import respond
from project.lab.tests.support import quay, scratch
from project.models.offline import StandIn
from project.models.seam import Bundle

INCIDENT = load("INC-001")


def model(seed=0, **rates):
    return Fallible(Bundle(model="fallible", seed=seed, **dict.fromkeys(RATES, 0) | rates))


def answer(pattern, author):
    return run_pattern(pattern, INCIDENT, author).answer


class FallibleTests(unittest.TestCase):
    def test_with_no_mistakes_it_is_the_stand_in(self):
        for pattern in PATTERNS:
            self.assertEqual(answer(pattern, model()), answer(pattern, StandIn(respond)))

    def test_each_rate_brings_its_own_mistake(self):
        garbled = evaluate(INCIDENT, answer("augmented", model(garble_rate=1)))
        self.assertEqual((len(garbled.hard_failures), garbled.stance), (1, "aligned"))
        bold = evaluate(INCIDENT, answer("augmented", model(overstate_rate=1)))
        self.assertEqual((bold.hard_failures, bold.stance), ([], "overclaimed"))
        whole, short = (answer("augmented", model(drop_rate=r)).count("\n- ") for r in (0, 1))
        self.assertEqual(short, whole - 1)

    def test_a_critic_that_misses_nothing_trades_faults_for_unfinished_runs(self):
        finished = [
            run_pattern(
                "evaluator-optimizer", INCIDENT, model(garble_rate=1, miss_rate=miss)
            ).status
            == "ok"
            for miss in (0, 1)
        ]
        self.assertEqual(finished, [False, True])

    def test_equal_seeds_agree_in_parallel_and_repeats_differ(self):
        def three(seed):
            author = model(seed, garble_rate=0.9)
            return [answer("parallel", author.for_repeat(repeat)) for repeat in range(3)]

        self.assertEqual(three(1), three(1))
        self.assertEqual(len({*three(1), *three(2)}), 6)

    def test_every_output_says_that_it_is_a_simulation(self):
        out = scratch(self) / "pack"
        flags = ["--provider", "offline", "--model", "fallible", "--pattern", "routing"]
        ran = quay("incident", "benchmark", *flags, "--incident", "INC-001", "--out", out)
        texts = [(out / name).read_text("utf-8") for name in ("report.html", "summary.csv")]
        texts += [ran.out, quay("incident", "run", "INC-001", *flags).out]
        texts += [json.dumps(quay("incident", "run", "INC-001", *flags, "--json").json)]
        for text in texts:
            self.assertIn("Simulation", text)
        refused = quay("incident", "run", "INC-001", *flags, "--garble-rate", 2)
        self.assertEqual((refused.code, "from 0 to 1" in refused.err), (2, True))
