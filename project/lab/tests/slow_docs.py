"""Every command in the docs, run in a fresh copy of the project."""

import unittest

from project.lab.tests.documents import PAGES, check_commands

QUICK_SUITE = "python3 -m unittest discover -s project -v"  # .ci/run calls this itself.


class DocumentedCommands(unittest.TestCase):
    def test_every_command_prints_what_the_docs_show(self):
        self.assertTrue(PAGES)
        for page in PAGES:
            check_commands(self, page, lambda command: command != QUICK_SUITE)
