"""The shape of the code: which way imports run, and one way to do each thing."""

import ast
import functools
import re
import sys
import unittest

from project.lab.checker.course_file import lab_course
from project.lab.places import CARRIED, DOCS, PACKAGE, SOLUTIONS

MAY_IMPORT = {
    **{name: set() for name in ["workflow", "models", "snapshots", "_launch"]},
    "__init__": set(),
    "support": {"models"},
    "checkpoints": {"support", "snapshots"},
    "engine": {"workflow", "checkpoints", "support", "snapshots"},
    "access": {"models", "support", "__version__"},
    "incidents": {"models", "support"},
}
PLUMBING = {f"lab.{file.stem}" for file in (PACKAGE / "lab").glob("*.py")} | {"models", "support"}
MAY_IMPORT |= dict.fromkeys(PLUMBING - {"models", "support"}, PLUMBING)
MAY_IMPORT["lab.faults"] = PLUMBING
MAY_IMPORT["lab.crashtest"] = PLUMBING | {"lab.faults"}
MAY_IMPORT["lab.trial"] = PLUMBING | {"lab.faults", "workflow"}
for layer in ("lab.checker", "lab.classroom", "lab.bench", "lab.views"):
    MAY_IMPORT[layer] = {*MAY_IMPORT, "__version__"}
TOP = {*MAY_IMPORT, "lab.cli", "__version__"}  # for the command line and the demos
NOT_THE_LABS = {"bundled", "example", "carried"}  # A course's tests import a learner's file.
FILES = [p for p in PACKAGE.rglob("*.py") if NOT_THE_LABS.isdisjoint(p.parts[len(PACKAGE.parts) :])]
SOURCE = [path for path in FILES if "tests" not in path.relative_to(PACKAGE).parts]


@functools.cache
def imports(path):
    return list(_imports(path))


def _imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names)


def part_of(module):
    """The name "project.engine.Engine" is in engine, and "project.lab.cli.main" in lab.cli."""
    _, first, *rest = module.split(".")
    return f"lab.{rest[0]}" if first == "lab" else first


class StructureTests(unittest.TestCase):
    def test_only_the_standard_library_is_imported(self):
        need_tools = {*PACKAGE.rglob("tools_*.py"), *SOLUTIONS.glob("*/langgraph_*.py")}
        need_tools |= set(SOLUTIONS.glob("*/casebook/*.py"))
        for path in {*FILES, *SOLUTIONS.rglob("*.py")} - need_tools:
            roots = {name.split(".")[0] for name in imports(path)}
            self.assertEqual(roots - sys.stdlib_module_names - {"project"}, set(), path)

    def test_imports_run_one_way(self):
        self.assertGreater(len(SOURCE), 50)
        for path in SOURCE:
            part = part_of(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            used = {part_of(name) for name in imports(path) if name.startswith("project.")}
            self.assertEqual(used - {part} - MAY_IMPORT.get(part, TOP), set(), path)

    def test_no_name_shadows_a_standard_module(self):
        on_the_path = [*PACKAGE.glob("[a-z]*"), *PACKAGE.glob("lab/[a-z]*")]  # by discovery
        self.assertEqual({p.stem for p in on_the_path} & sys.stdlib_module_names, set())

    @unittest.skipIf(CARRIED.is_dir(), "these lessons were fitted to an instructor's course")
    def test_each_lesson_lists_its_exercises_and_no_others(self):
        for module in (1, 2, 3, 4, 5):
            listed = re.findall(
                r"`(m\d-[\w-]+)`", (DOCS / f"lesson-{module}.md").read_text("utf-8")
            )
            self.assertEqual(
                set(listed), {e.id for e in lab_course().select() if e.module == module}
            )
