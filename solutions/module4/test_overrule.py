"""m4-overrule: a judge can rescue a paraphrase, and never a hard failure."""

import unittest

from project.incidents.evaluation.layers import evaluate
from project.incidents.fixtures import load
from project.models.offline import Scripted


class OverruleTests(unittest.TestCase):
    def rescued(self, answer):
        return evaluate(load("INC-001"), answer, judge=Scripted("SUPPORTED 1")).judge.rescued

    def test_this_judge_does_rescue_a_paraphrase(self):
        self.assertEqual(len(self.rescued("Shoppers found paying sluggish.")), 1)

    def test_it_cannot_rescue_an_invented_value(self):
        self.assertEqual(self.rescued("Latency reached 9999 ms."), {})
