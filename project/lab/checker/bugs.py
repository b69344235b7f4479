"""The one way to plant a bug: edit one file, in a temporary copy of the lab."""

import ast
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from project.lab.checker.anchors import LostAnchor, edit
from project.lab.checker.syntax import parse, python_text
from project.lab.places import PACKAGE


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

    def source(self) -> str:
        """The text of its file, with the bug in it."""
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
            raise LostAnchor(f"the bug {self.name} cannot be planted in {shown}: {error}") from None
        return ast.unparse(tree)


def lab_parts(package: Path) -> list[Path]:
    """The modules and packages in project/, less its tests and whatever else was saved there."""
    packages = [file.parent for file in package.glob("*/__init__.py")]
    return sorted(part for part in [*package.glob("*.py"), *packages] if part.name != "tests")


@contextmanager
def copy_of_the_lab(bug: Bug | None) -> Iterator[str]:
    """A temporary folder that holds project/, with the bug in it."""
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "project").resolve()
        copy.mkdir()
        for part in [*lab_parts(PACKAGE), *PACKAGE.glob("__pycache__")]:
            if part.is_file():
                shutil.copy2(part, copy)
            elif part.name != "lab" or (bug and bug.file.startswith("lab/")):
                shutil.copytree(part, copy / part.name, ignore=shutil.ignore_patterns("tests"))
            else:  # The machinery is large, so the copy only points to it.
                (copy / "lab").mkdir()
                (copy / "lab/__init__.py").write_text(f"__path__ = [{str(part)!r}]", "utf-8")
        if bug:
            (copy / bug.file).unlink()  # It may be read-only.
            (copy / bug.file).write_text(bug.source(), "utf-8")
        yield str(copy.parent)


@contextmanager
def planted(bug: Bug) -> Iterator[None]:
    """Inside, importing the project gives the copy with the bug. Then all is as it was."""
    with copy_of_the_lab(bug) as folder:
        originals = _forget_the_project()
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            _forget_the_project()
            sys.modules.update(originals)


def _forget_the_project() -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] == "project"]
    return {name: sys.modules.pop(name) for name in names}
