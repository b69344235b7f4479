import unittest

from backoff import waits


class Doubling(unittest.TestCase):
    def test_the_first_wait_is_a_second(self):
        self.assertEqual(waits(1, budget=100), [1])

    def test_each_wait_is_twice_the_last(self):
        self.assertEqual(waits(4, budget=100), [1, 2, 4, 8])


class Budget(unittest.TestCase):
    def test_the_waits_never_pass_the_budget(self):
        self.assertEqual(waits(9, budget=10), [1, 2, 4], "A wait of 8 would make 15 in all.")
