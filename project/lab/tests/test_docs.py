"""The quick checks on the docs. slow_docs.py runs every command."""

import contextlib
import doctest
import re
import shlex
import unittest

from project.incidents.packs.plan import parse_bundles
from project.lab.cli.main import build_parser
from project.lab.places import DOCS, SOLUTIONS
from project.lab.tests.documents import PAGES, blocks, check_commands
from project.lab.tests.support import scratch
from project.tests import test_workflow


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
                if re.search("solutions/|checker/example", name) and not SOLUTIONS.is_dir():
                    continue
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)

    def test_commands_in_prose_and_in_sh_blocks_at_least_parse(self):
        command = r"(?:^|`)(?:quay|py(?:thon3)? -m project) ([a-z][^`\n]*)"
        lines = [
            line for page in PAGES for line in re.findall(command, page.read_text("utf-8"), re.M)
        ]
        self.assertGreater(len(lines), 5)
        for words in map(shlex.split, lines):
            self.assertTrue(build_parser(words[:1]).parse_args(words).run, words)

    def test_lesson_ones_sample_test_can_be_pasted_in(self):
        (method,) = blocks(DOCS / "lesson-1.md", "python")
        names = {}
        exec(method, vars(test_workflow), names)
        (test,) = names.values()
        test(test_workflow.WorkflowTests())

    def test_the_sample_bundle_file_is_read(self):
        (text,) = blocks(DOCS / "evaluation.md", "toml")
        self.assertEqual([b[0] for b in parse_bundles(text, "")], ["offline/stand-in", "local"])
