"""Which files of a workbook does one exercise's work consist of?

Its own file, its module's data, and any code that it names, directly or through a helper. The work
is run with these files and no others, so a change to any other file cannot change its verdict.
"""

import re
from pathlib import PurePosixPath

from project.lab.checker.exercises import Exercise
from project.lab.checker.intake.naming import MODULE
from project.lab.checker.intake.workbook import NEVER_RUN, Submission


def files_for(exercise: Exercise, submission: Submission) -> dict[str, bytes]:
    own_folder, slots = f"module{exercise.module}", submission.course.by_path
    words = {own_folder, "conftest", "__init__"}

    def is_needed(path: str) -> bool:
        folder = path.partition("/")[0]
        is_in_reach = folder in words or not MODULE.fullmatch(folder)
        is_data = path not in slots and not path.endswith(".py")
        is_named = words.issuperset(re.findall(r"\w+", PurePosixPath(path).stem))
        return is_in_reach and (is_data or is_named)

    others = {path for path in submission.files if not path.endswith(NEVER_RUN)} - {exercise.path}
    found = [exercise.path]
    for path in found:  # The list grows as we go.
        if path.endswith(".py"):
            words.update(re.findall(r"\w+", submission.text(path)))
            needed = set(filter(is_needed, others))
            found += needed
            others -= needed
    files = {path: submission.files[path] for path in sorted(found)}
    return {path: data for path, data in files.items() if data or "__init__" not in path}
