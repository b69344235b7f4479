import unittest

from backoff import waits


class Edges(unittest.TestCase):
    def test_the_whole_budget_may_be_spent(self):
        self.assertEqual(waits(9, budget=7), [1, 2, 4])

    def test_no_retry_needs_no_wait(self):
        self.assertEqual(waits(0, budget=7), [])
