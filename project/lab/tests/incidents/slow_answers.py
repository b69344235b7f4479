"""Floors for the published rates, on answers that are model-written and model-labelled."""

import unittest

from project.lab.tests.incidents.answers import fairness_rates, verdict_rates

AT_LEAST = {
    "wrong, and given a hard failure": 0.85,
    "stance right": 0.8,
    "cause right": 0.75,
    "right, and looks clean": 0.4,
}
AT_MOST = {
    "correct, yet given a hard failure": 0.05,
    "right, yet given a hard failure": 0.05,
    "right, yet given an unsupported sentence": 0.1,
    "flawed, yet looks clean": 0.45,
    "flawed, yet looks clean with nothing unchecked": 0.05,
}


class PublishedRates(unittest.TestCase):
    def test_no_rate_is_much_worse_than_it_is_published(self):
        rates = verdict_rates() | fairness_rates()
        shares = {name: count / total for name, (count, total) in rates.items()}
        for name, floor in AT_LEAST.items():
            self.assertGreaterEqual(shares[name], floor, name)
        for name, ceiling in AT_MOST.items():
            self.assertLessEqual(shares[name], ceiling, name)
