"""Versions of the reference controller that have one fault each."""

import ast
import tomllib

from project.lab.checker.anchors import edit
from project.lab.places import PACKAGE, SOLUTIONS

REFERENCE = SOLUTIONS / "module5" / "controller.py"
FAULTS = tomllib.loads((PACKAGE / "lab/tests/data/controller-faults.toml").read_text("utf-8"))


def write_mutant(folder, name):
    fault, tree = FAULTS[name], ast.parse(REFERENCE.read_bytes())
    edit(tree, fault["within"], fault["find"], fault["replace"])
    path = folder / f"{name}.py"
    path.write_text(ast.unparse(tree), encoding="utf-8")
    return path
