"""The one way to plant a bug: edit a lesson's source as it is imported, never on disk."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import dropwhile
from pathlib import Path
from types import CodeType, ModuleType

from project.course.anchors import LostAnchor, edit
from project.places import PACKAGE


@dataclass(frozen=True)
class Bug:
    name: str
    file: str  # inside project/
    find: str
    replace: str
    hint: str
    explorable: bool = False  # `quay explore` can expose it
    within: str = ""  # a qualified name, as in anchors.py. Without one, `find` is exact text.

    def source(self) -> str:
        return ast.unparse(self.tree())

    def tree(self) -> ast.Module:
        text = (PACKAGE / self.file).read_text(encoding="utf-8")
        try:
            if not self.within:
                if text.count(self.find) != 1:
                    raise LostAnchor("its text is not there exactly once")
                return ast.parse(text.replace(self.find, self.replace))
            tree = ast.parse(text)
            edit(tree, self.within, self.find, self.replace)
            return tree
        except LostAnchor as error:
            raise LostAnchor(
                f"the bug {self.name} cannot be planted in project/{self.file}: {error}"
            ) from None


@contextmanager
def planted(bug: Bug) -> Iterator[None]:
    """Inside, importing the project gives fresh modules with the bug. Then all is as it was."""
    loader = _BugLoader(bug)
    originals = modules_in(PACKAGE)
    # sys.modules is in the order that imports finished, so a module that comes before the
    # bug's file cannot have used it. Those are kept, which halves the cost of a check.
    affected = list(dropwhile(lambda name: not loader.is_for(originals[name].__file__), originals))
    forget(affected)
    sys.meta_path.insert(0, loader)
    try:
        yield
    finally:
        sys.meta_path.remove(loader)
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


class _BugLoader(SourceFileLoader):
    """Both the finder that recognises the bug's file, by either spelling, and its loader."""

    def __init__(self, bug: Bug) -> None:
        super().__init__(bug.name, str(PACKAGE / bug.file))
        self.code = compile(bug.tree(), self.path, "exec")

    def is_for(self, file: str | None) -> bool:
        return file is not None and os.path.samefile(file, self.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name.rpartition(".")[2] != Path(self.path).stem:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not self.is_for(spec.origin):
            return None
        spec.loader = self
        return spec

    def get_code(self, fullname: str) -> CodeType:
        return self.code
