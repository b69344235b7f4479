"""The one way to plant a bug: edit a lesson's source as it is imported, never on disk."""

import ast
import marshal
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from itertools import dropwhile
from pathlib import Path
from types import CodeType, ModuleType

from project.lab.checker.anchors import LostAnchor, definition, edit, parse_at
from project.lab.checker.syntax import parse, python_text
from project.lab.places import PACKAGE

PRECOMPILED: dict[str, bytes] = {}  # from the checker, by the repr of each change
WRAPPER = "lambda f: __import__('functools').wraps(f)(lambda *a, **k: f(*a, **k))"


@dataclass(frozen=True)
class Bug:
    name: str
    file: str  # inside project/, or the whole path of an instructor's own
    find: str
    replace: str
    hint: str
    explorable: bool = False  # `quay explore` can expose it
    within: str = ""  # a qualified name, as in anchors.py. Without one, `find` is exact text.
    hidden: bool = False  # It is left out of a handout.

    def __str__(self) -> str:
        return f"bug {self.name}"

    def source(self) -> str:
        return ast.unparse(self.trees()[self.file])

    def trees(self) -> dict[str, ast.Module]:
        text = python_text((PACKAGE / self.file).read_bytes(), self.file)
        try:
            if self.within:
                tree = parse(text)
                edit(tree, self.within, self.find, self.replace)
            elif text.count(self.find) == 1:
                tree = parse(text.replace(self.find, self.replace))
            else:
                raise LostAnchor("its text is not there exactly once")
        except (LostAnchor, SyntaxError) as error:
            shown = Path(self.file).name if os.path.isabs(self.file) else f"project/{self.file}"
            raise LostAnchor(f"the {self} cannot be planted in {shown}: {error}") from None
        return {self.file: tree}


@dataclass(frozen=True)
class Harmless:
    """The functions that these bugs are in, rebuilt so that only their behaviour is the same."""

    bugs: Sequence[Bug]

    def __str__(self) -> str:
        return "harmless change"

    def trees(self) -> dict[str, ast.Module]:
        trees = {
            bug.file: parse(python_text((PACKAGE / bug.file).read_bytes(), bug.file))
            for bug in self.bugs
        }
        for file, within in {(bug.file, bug.within) for bug in self.bugs if bug.within}:
            function = definition(trees[file], within)
            if isinstance(function, ast.FunctionDef):
                function.body.insert(1, parse_at("_ = None", function).body[0])
                function.decorator_list += [
                    node.value
                    for node in parse_at(WRAPPER, function).body
                    if isinstance(node, ast.Expr)
                ]
        return trees


def compiled(bug: Bug | Harmless) -> dict[str, CodeType]:
    """The real file name is kept, so tracebacks and `inspect` look as they always do."""
    if repr(bug) in PRECOMPILED:
        return dict(marshal.loads(PRECOMPILED[repr(bug)]))
    return {file: compile(tree, PACKAGE / file, "exec") for file, tree in bug.trees().items()}


@contextmanager
def planted(bug: Bug | Harmless) -> Iterator[None]:
    """Inside, importing the project gives fresh modules with the bug. Then all is as it was."""
    finder = _BugFinder(bug)
    originals = modules_in(PACKAGE)
    # sys.modules is in the order that imports finished, so a module that comes before the
    # bug's file cannot have used it. Those are kept, which halves the cost of a check.
    affected = list(
        dropwhile(lambda name: not finder.code_for(originals[name].__file__), originals)
    )
    forget(affected)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        forget([name for name in modules_in(PACKAGE) if name in affected or name not in originals])
        for name in affected:
            sys.modules[name] = originals[name]
        for name in affected:
            package, _, attribute = name.rpartition(".")
            if package in sys.modules:
                setattr(sys.modules[package], attribute, originals[name])


def modules_in(folder: Path) -> dict[str, ModuleType]:
    prefix = os.path.join(folder, "")
    return {
        name: module
        for name, module in sys.modules.items()
        if str(getattr(module, "__file__", "")).startswith(prefix) and name != "__main__"
    }


def forget(names: Iterable[str]) -> None:
    """Make the next import of these modules a fresh one, in any form of the statement."""
    for name in names:
        del sys.modules[name]
        package, _, attribute = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).pop(attribute, None)


class _BugFinder:
    """Recognises the bug's files, by either spelling, and gives each its edited code."""

    def __init__(self, bug: Bug | Harmless) -> None:
        self.codes = {PACKAGE / file: code for file, code in compiled(bug).items()}

    def code_for(self, file: str | None) -> CodeType | None:
        for path, code in self.codes.items():
            if file and os.path.basename(file) == path.name and os.path.samefile(file, path):
                return code
        return None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name.rpartition(".")[2] not in {file.stem for file in self.codes}:
            return None
        spec = PathFinder.find_spec(name, path)
        code = spec and self.code_for(spec.origin)
        if spec is None or code is None:
            return None
        vars(spec.loader)["get_code"] = lambda fullname: code
        return spec
