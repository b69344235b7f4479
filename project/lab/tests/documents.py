"""Run what the docs show.

A `console` block holds commands after "$ " and what they print, with "..." for any text.
A command shown without output must exit 0. A page's blocks share one fresh copy of the
project, in order.
"""

import doctest
import re
import shlex
import shutil

from project.lab.places import DOCS, INSTALLED
from project.lab.tests import ROOT
from project.lab.tests.support import python, scratch

PAGES = [] if INSTALLED else [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = entry.partition("\n")
            yield command, shown


def check_commands(test, page, wanted=lambda command: True):
    clone = scratch(test)
    for folder in ("project", "solutions", "docs"):
        if (ROOT / folder).is_dir():
            shutil.copytree(ROOT / folder, clone / folder)
    for file in ("README.md", "LICENSE", "pyproject.toml"):
        shutil.copy(ROOT / file, clone)
    for command, shown in commands(page):
        if not wanted(command):
            continue
        with test.subTest(page=page.name, command=command):
            program, *arguments = shlex.split(command)
            test.assertEqual(program, "python3")
            ran = python(*arguments, cwd=clone)
            printed = ran.out + ran.err
            if shown:
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                test.assertTrue(
                    doctest.OutputChecker().check_output(shown, printed, flags), printed
                )
            else:
                test.assertEqual(ran.code, 0, printed)
