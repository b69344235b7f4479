"""Modules that have moved, so that a program written against an earlier release still runs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "project.access.cases": "project.access.cases.frozen",
    "project.access.faults": "project.access.cases.faults",
    "project.access.results": "project.access.cases.results",
    "project.course.check": "project.course.checking.check",
    "project.course.child": "project.course.checking.child",
    "project.course.compare": "project.classroom.results",
    "project.course.learner_tests": "project.course.checking.learner_tests",
    "project.course.oracles": "project.course.checking.oracles",
    "project.course.predictions": "project.course.checking.predictions",
    "project.course.schema_exercise": "project.course.checking.schema_exercise",
    "project.course.source": "project.course.checking.source",
    "project.course.speed": "project.bench.speed",
    "project.course.submissions": "project.classroom.submissions",
    "project.course.supervisor": "project.course.checking.supervisor",
    "project.course.written": "project.course.checking.written",
    "project.incidents.evaluation.attachment": "project.incidents.evaluation.english.attachment",
    "project.incidents.evaluation.cues": "project.incidents.evaluation.english.cues",
    "project.incidents.evaluation.sentences": "project.incidents.evaluation.english.sentences",
    "project.incidents.evaluation.specifics": "project.incidents.evaluation.english.specifics",
    "project.incidents.evaluation.positions": "project.incidents.evaluation.stance",
}


class OldNames:
    """An import hook: importing an old name gives the module at its new one."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if MOVED[name].startswith(f"{name}."):  # The module became a folder.
            folder = os.path.join(os.path.dirname(__file__), *name.split(".")[1:])
            spec.submodule_search_locations = [folder]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new = MOVED[module.__name__]
        if not hasattr(module, "__path__"):
            sys.modules[module.__name__] = import_module(new)
            return

        def forward(name: str) -> object:
            if name.startswith("__"):
                raise AttributeError(name)
            return getattr(import_module(new), name)

        vars(module)["__getattr__"] = forward
