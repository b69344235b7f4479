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

import project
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


def copy_lab(original: Path, folder: Path, bug: Bug | None) -> None:
    """Write `folder`/project, from the lab itself or from an earlier copy of it."""
    copy = folder / "project"
    copy.mkdir()
    # Links are far quicker than copies, but the lab's own files must stay out of a test's reach.
    duplicate = shutil.copy2 if original == PACKAGE else _link
    for part in [*lab_parts(original), *original.glob("__pycache__")]:
        if part.is_file():
            duplicate(part, copy / part.name)
        elif part.name != "lab":
            shutil.copytree(part, copy / part.name, copy_function=duplicate)
    if bug and bug.file.startswith("lab/"):
        shutil.copytree(PACKAGE / "lab", copy / "lab", ignore=shutil.ignore_patterns("tests"))
    else:  # The machinery is large, so the copy only points to it.
        (copy / "lab").mkdir()
        (copy / "lab/__init__.py").write_text(f"__path__ = [{str(PACKAGE / 'lab')!r}]", "utf-8")
    if bug:
        source = bug.source()
        (copy / bug.file).unlink()  # It may be a link.
        (copy / bug.file).write_text(source, encoding="utf-8")


def _link(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # This file system has no links.
        shutil.copy2(source, target)


@contextmanager
def planted(bug: Bug) -> Iterator[None]:
    """Inside, importing the project gives fresh modules with the bug. Then all is as it was."""
    names = dict(vars(project))
    originals = _forget_the_project()
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as folder:
        project.__path__ = [str(Path(folder, "project")), *project.__path__]
        try:
            copy_lab(PACKAGE, Path(folder), bug)
            yield
        finally:
            _forget_the_project()
            sys.modules.update(originals)
            vars(project).update(names)


def _forget_the_project() -> dict[str, ModuleType]:
    modules = {name: sys.modules[name] for name in list(sys.modules) if name.startswith("project.")}
    for name in modules:
        del sys.modules[name]
        vars(project).pop(name.removeprefix("project."), None)
    return modules
