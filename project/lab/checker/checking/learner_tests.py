"""Judge one module's test exercises: which files to try, and what the outcome means.

Tests may be `unittest` methods, plain functions or plain `Test` classes. They run in a child
process, on a copy of the files, with stdin closed. Planted bugs also reach a Python that a test
starts.
"""

from collections.abc import Sequence
from dataclasses import replace

from project.lab.checker.checking import source
from project.lab.checker.checking.borrowing import lab_tests_among
from project.lab.checker.checking.supervisor import Json, Limit, run_trials
from project.lab.checker.checking.whereabouts import in_other_modules, other_files
from project.lab.checker.exercises import Course, Exercise, Status, Verdict
from project.lab.checker.intake.workbook import Submission
from project.lab.checker.starters import is_as_given
from project.lab.checker.syntax import Function, functions
from project.support.textfiles import read_text

Attempt = tuple[Exercise, list[str]]  # and the files to run for it


def check_tests(
    exercises: Sequence[Exercise], submission: Submission, limit: Limit
) -> list[Verdict]:
    folder = f"module{exercises[0].module}"
    course, sources = submission.course, submission.runnable(folder)
    for subject in {subject for exercise in exercises for subject in exercise.subjects}:
        sources[f"{folder}/{subject.name}"] = read_text(subject)  # whatever became of their copy
    defined = {path: functions(text) for path, text in sources.items() if path.endswith(".py")}
    others = {e.id: other_files(e, sources, defined, course) for e in exercises}

    verdicts: dict[str, Verdict] = {}
    attempts: list[Attempt] = []
    for exercise in exercises:
        try:
            begun = not is_as_given(exercise, submission.text(exercise.path))
        except ValueError as error:
            verdicts[exercise.id] = Verdict(exercise, Status.FAILED, str(error))
            continue
        verdicts[exercise.id] = Verdict(exercise, Status.NOT_STARTED, _where(exercise))
        if paths := [exercise.path] if begun else others[exercise.id]:
            attempts.append((exercise, paths))

    facts = _facts(sources, defined) if attempts else {}
    while attempts:
        plans = [_plan(exercise, paths, sources, defined, course) for exercise, paths in attempts]
        reports = run_trials(folder, sources, plans, limit, facts)
        again: list[Attempt] = []
        for (exercise, paths), report in zip(attempts, reports, strict=True):
            verdict = _verdict(exercise, report, paths, _strays(others[exercise.id], course))
            verdicts[exercise.id] = max(verdicts[exercise.id], verdict, key=_news)
            if "problem" in report and len(paths) > 1:  # One broken file must not hide the rest.
                again += [(exercise, [path]) for path in paths]
        attempts = again
    return [_with_misplaced_files(verdict, submission) for verdict in verdicts.values()]


def _facts(sources: dict[str, str], defined: dict[str, list[Function]]) -> Json:
    every = [function for found in defined.values() for function in found]
    copied = lab_tests_among(every)
    return {
        "asserting": sorted(source.asserting(f for f in every if f not in copied)),
        "copied": [f"{function.name}:{source.first_line(function)}" for function in copied],
        "other_names": source.workbook_names(sources.values()),
    }


def _strays(paths: list[str], course: Course) -> list[str]:
    """Those that have a name of the learner's choosing."""
    return [path for path in paths if path not in course.by_path]


def _news(verdict: Verdict) -> tuple[bool, bool]:
    return verdict.status != Status.NOT_STARTED, verdict.noticed


def _with_misplaced_files(verdict: Verdict, submission: Submission) -> Verdict:
    exercise = verdict.exercise
    if verdict.status == Status.PASSED or not (paths := in_other_modules(exercise, submission)):
        return verdict
    names = " and ".join(submission.origins.get(path, path) for path in paths)
    advice = (
        f"Not run for this, being in another module's folder: {names}."
        f" If your tests for it are there, move them to {exercise.path}."
    )
    noticed = verdict.status == Status.NOT_STARTED
    return replace(verdict, message=f"{verdict.message}\n{advice}", noticed=noticed)


def _plan(
    exercise: Exercise,
    paths: list[str],
    sources: dict[str, str],
    defined: dict[str, list[Function]],
    course: Course,
) -> Json:
    tests = [test for path in paths for test in source.tests_among(defined[path])]
    as_they_stand = [test for path in paths for test in source.not_handed_on(sources[path])]
    read_by_pytest = [*paths, *(path for path in sources if path.endswith("conftest.py"))]
    return {
        "files": [path.partition("/")[2] for path in paths],
        "bugs": [vars(bug) for bug in exercise.bugs],
        "defined": [(test.name, source.first_line(test)) for test in as_they_stand],
        # A stretch has many bugs, and the other exercises' tests catch a few of them by the way.
        "long_shot": exercise.stretch and exercise.path not in paths and not _strays(paths, course),
        "vacuous": all(map(source.is_vacuous, tests)),
        "use_pytest": any(map(source.takes_fixtures, as_they_stand))
        or any(source.imports_pytest(sources[path]) for path in read_by_pytest),
    }


def _where(exercise: Exercise) -> str:
    return f"Write your tests in {exercise.path}."


def _verdict(exercise: Exercise, report: Json, paths: list[str], strays: list[str]) -> Verdict:
    elsewhere = paths != [exercise.path]
    if "lab_fault" in report:
        message = f"This is the lab's fault, and not yours: {report['lab_fault']}."
        advice = "If that file was edited, undo the edit or check from a clean copy of the lab."
        return Verdict(exercise, Status.NOT_CHECKED, f"{message} {advice}")

    alive = [bug for bug in exercise.bugs if bug.name in report.get("survivors", [])]
    if "problem" in report:
        lines = report["problem"].split("\n")
    elif not exercise.bugs:  # All are hidden, so other files' tests show nothing.
        if elsewhere:
            return Verdict(exercise, Status.NOT_STARTED, _where(exercise))
        return Verdict(exercise, Status.SELF_REVIEW, "Your tests pass on the real code.")
    else:
        total, ignored = len(exercise.bugs), list(report["ignored"].items())
        lines = [f"Your tests pass, and catch {total - len(alive)} of {total} planted bugs."]
        lines += [f"Survived: {bug.name}. {bug.hint}".strip() for bug in alive]
        lines += [f"{name} {why}, so it earns nothing." for name, why in ignored[:3]]
        if not alive:
            if elsewhere:
                lines.append(f"{exercise.path} is untouched, so this ran {', '.join(paths)}.")
            return Verdict(exercise, Status.PASSED, "\n".join(lines))
    if "caveat" in report:
        lines.append(report["caveat"])

    if elsewhere:
        caught_some = 0 < len(alive) < len(exercise.bugs)
        if not caught_some and set(paths).isdisjoint(
            strays
        ):  # They are just other exercises' tests.
            return Verdict(exercise, Status.NOT_STARTED, _where(exercise))
        tried = f"Also tried {', '.join(paths)}: {lines[0]}"
        return Verdict(exercise, Status.NOT_STARTED, f"{_where(exercise)} {tried}", noticed=True)
    if strays:
        lines.append(f"Only {exercise.path} was run for this, and not {', '.join(strays)}.")
    survivors, troubles = [bug.name for bug in alive], report.get("problem", "").splitlines()
    caught = 0 if "problem" in report else len(exercise.bugs) - len(alive)
    return Verdict(
        exercise,
        Status.FAILED,
        "\n".join(lines),
        survivors=survivors,
        troubles=troubles,
        score=(caught, len(exercise.bugs) or 1),
    )
