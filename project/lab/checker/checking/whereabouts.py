"""Where might an exercise's tests be, if they are not in its own file?"""

from contextlib import suppress
from pathlib import PurePosixPath

from project.lab.checker.checking.source import tests_among
from project.lab.checker.exercises import Course, Exercise
from project.lab.checker.intake.slots import module_of_code
from project.lab.checker.intake.workbook import MODULE, Submission
from project.lab.checker.starters import is_untouched
from project.lab.checker.syntax import Function, functions


def other_files(
    exercise: Exercise, sources: dict[str, str], defined: dict[str, list[Function]], course: Course
) -> list[str]:
    """The module's other test files: other exercises', and those that the learner named."""
    folder = f"module{exercise.module}"
    found = []
    for path in sorted(defined.keys() - {exercise.path}):
        parent, _, name = path.rpartition("/")
        has_tests = bool(tests_among(defined[path]))
        if path in course.by_path:
            has_tests = has_tests and not is_untouched(path, sources[path], course)
        else:  # If it does not parse, running it will say why.
            has_tests = has_tests or name.startswith("test")
        if parent == folder and has_tests:
            found.append(path)
    return found


def in_other_modules(exercise: Exercise, submission: Submission) -> list[str]:
    """Test files in another module's folder that bear this exercise's name, or test its module."""
    claimed = submission.course.by_path
    ours = {other.file for other in submission.course.known if other.module == exercise.module}
    found = []
    for path in sorted(submission.files):
        place, name = MODULE.match(path), PurePosixPath(path).name
        if not place or int(place[1]) == exercise.module or not name.endswith(".py"):
            continue
        with suppress(ValueError):  # Checking its own module says that it cannot be read.
            text = submission.text(path)
            if path in claimed and claimed[path].added:  # Its instructor put it in that module.
                belongs = False
            elif name in ours and path not in claimed:
                belongs = name == exercise.file
            else:
                belongs = module_of_code(text) == exercise.module
            if belongs and tests_among(functions(text)):
                found.append(path)
    return found
