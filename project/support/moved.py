"""An import hook, so that a program written against an earlier release still runs.

A module that has moved is found by its old name, and retired.py puts back the names that one lost.
"""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from project.support.retired import RETIRED

MOVED = {
    "project.access.cases": "project.access.cases.frozen",
    "project.access.faults": "project.access.cases.faults",
    "project.access.results": "project.access.cases.results",
    "project.access.stand_in": "project.access.offline.stand_in",
    "project.access.wording": "project.access.offline.wording",
    "project.course.check": "project.course.checking.check",
    "project.course.child": "project.course.checking.child",
    "project.course.compare": "project.classroom.results",
    "project.course.learner_tests": "project.course.checking.learner_tests",
    "project.course.oracles": "project.course.checking.oracles",
    "project.course.predictions": "project.course.checking.predictions",
    "project.course.schema_exercise": "project.course.checking.schema_exercise",
    "project.course.slots": "project.course.intake.slots",
    "project.course.source": "project.course.checking.source",
    "project.course.speed": "project.bench.speed",
    "project.course.submissions": "project.classroom.submissions",
    "project.course.supervisor": "project.course.checking.supervisor",
    "project.course.trees": "project.course.intake.trees",
    "project.course.workbook": "project.course.intake.workbook",
    "project.course.written": "project.course.checking.written",
    "project.database": "project.support.database",
    "project.incidents.evaluation.attachment": "project.incidents.evaluation.english.attachment",
    "project.incidents.evaluation.cues": "project.incidents.evaluation.english.cues",
    "project.incidents.evaluation.positions": "project.incidents.evaluation.stance",
    "project.incidents.evaluation.sentences": "project.incidents.evaluation.english.sentences",
    "project.incidents.evaluation.specifics": "project.incidents.evaluation.english.specifics",
    "project.places": "project.support.places",
    "project.processes": "project.support.processes",
    "project.textfiles": "project.support.textfiles",
}


class OldNames:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name in RETIRED:
            return _with_retired_names(PathFinder.find_spec(name, path))
        if name not in MOVED:
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if MOVED[name].startswith(f"{name}."):  # The module became a folder.
            folder = os.path.join(sys.modules["project"].__path__[0], *name.split(".")[1:])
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


def _with_retired_names(spec: ModuleSpec | None) -> ModuleSpec | None:
    if spec and spec.loader:
        run = spec.loader.exec_module

        def run_and_restore(module: ModuleType) -> None:
            run(module)
            RETIRED[module.__name__](module)

        vars(spec.loader)["exec_module"] = run_and_restore
    return spec
