"""Floors for the evaluator, on answers that are model-labelled."""

import unittest

from project.lab.tests.incidents.answers import outcomes, recorded, written


class AccuracyTests(unittest.TestCase):
    def test_it_is_seldom_wrong_and_not_always_silent(self):
        judged = [outcomes(answer) for answer in (*recorded(), *written())]
        self.assertLess(sum("wrong" in each.values() for each in judged), len(judged) / 15)
        for key in ("stance", "cause", "wrong_value"):
            self.assertGreater(sum(each[key] == "right" for each in judged), len(judged) / 6, key)
