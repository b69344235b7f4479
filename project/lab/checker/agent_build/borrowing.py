"""Notice an agent that hands its work to the lab's own, or to the solution."""

import ast
import traceback
from collections.abc import Iterator
from pathlib import Path

from project.access import approvals, contracts, reasons
from project.lab.checker.syntax import parse

OWN_WORK = (
    "The lab's own agent and its solution earn nothing. From project.access import only types,"
    " by name, as in: from project.access.approvals import Approval"
)
LABS = ("project.access.", "solutions.")
TYPES = {  # These modules hold no class with a guard in it.
    f"{module.__name__}.{name}"
    for module in (approvals, contracts, reasons)
    for name, value in vars(module).items()
    if isinstance(value, type)
}


def borrowed_import(file: Path) -> str:
    """Read from the source, so that borrowing in one run only counts against every stage."""
    neighbours = {path.stem: path for path in file.parent.rglob("*.py") if path != file}
    has_its_own = "access" in neighbours or file.with_name("access").is_dir()
    labs = LABS if has_its_own else (*LABS, "access.")  # The lab's is on the path by that name too.
    unread = [file]
    while unread:
        path = unread.pop()
        for name in _imports(path.read_bytes()):
            parts = name.split(".")
            if f"{name}.".startswith(labs) and name not in TYPES:
                return f"{path.name} imports {name}."
            if parts[0] != "project":
                unread += [neighbours.pop(part) for part in parts if part in neighbours]
    return ""


def lab_is_calling() -> bool:
    """However it was imported, the lab's loop is on the stack when it asks the model."""
    modules = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return any(str(module).startswith(LABS) for module in modules)


def _imports(source: bytes) -> Iterator[str]:
    for node in ast.walk(parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names):
                yield from (f"{module or ''}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name("project"), part):
                yield f"project.{part}"
            case ast.Call(args=[ast.Constant(str(name)), *_]) if name.startswith("project."):
                yield name  # as in import_module("project.access.desk")
