"""Two callers of one run, in every order, with a crash at every point."""

import itertools
import unittest
from unittest import mock

from project.access.world import World
from project.lab.tests.access.interleavings import CALLERS, Search


class Interleavings(unittest.TestCase):
    def test_the_receipt_and_the_record_always_agree(self):
        search = Search()
        pairs = itertools.combinations_with_replacement(CALLERS, 2)
        states = sum(search.explore(*pair) for pair in pairs)
        written = search.judge(self)
        print(f"{states:,} states and {len(search.files)} stores, of which {written} were written")
        self.assertGreater(written, 5)

    def test_the_proof_fails_if_the_write_ignores_its_ticket(self):
        for other in ("cleanup", "plain resume"):
            with mock.patch.object(World, "_is_current", return_value=True):
                search = Search()
                search.explore("approved resume", other)
            self.assertRaises(AssertionError, search.judge, self)
