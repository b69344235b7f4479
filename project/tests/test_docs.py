"""The quick checks on the docs. slow_docs.py runs every command."""

import contextlib
import doctest
import re
import shlex
import unittest

from project.cli.main import build_parser
from project.places import DOCS
from project.tests.documents import PAGES, blocks, check_commands
from project.tests.support import scratch


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@unittest.skipUnless(PAGES, "the docs are checked in a checkout")
class DocsTests(unittest.TestCase):
    def test_lesson_one_shows_what_its_demo_prints(self):
        check_commands(self, DOCS / "lesson-1.md", lambda command: "demo.py" in command)

    def test_python_examples_give_what_they_show(self):
        self.enterContext(contextlib.chdir(scratch(self)))
        for page in PAGES:
            text = "\n".join(blocks(page, "pycon"))
            examples = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            report = []
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            self.assertEqual(runner.run(examples, out=report.append).failed, 0, "".join(report))

    def test_local_links_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text("utf-8")):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)

    def test_commands_that_cannot_be_run_here_at_least_parse(self):
        for page in PAGES:
            for block in blocks(page, "sh"):
                for line in re.findall(r"^(?:quay|py(?:thon3)? -m project) (.+)", block, re.M):
                    words = shlex.split(line)
                    self.assertTrue(build_parser(words[:1]).parse_args(words).run, line)
