"""The checker parses in several threads at once."""

import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from project.lab.checker import syntax


class SyntaxTests(unittest.TestCase):
    def test_no_two_threads_parse_at_once(self):
        inside = []

        def slowly(source):
            inside.append(source)
            time.sleep(0.005)
            return inside.pop() == source and not inside

        with mock.patch("ast.parse", slowly), ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(syntax.parse, "abcd")), [True] * 4)
