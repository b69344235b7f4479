"""Judge one module's test exercises: which files to try, and what the outcome means."""

from collections.abc import Sequence

from project.course.checking import source
from project.course.checking.supervisor import Json, Limit, run_trials
from project.course.exercises import Exercise, Status, Verdict, all_exercises
from project.course.shipped import Function, functions, is_a_lab_test
from project.course.starters import is_untouched
from project.course.workbook import Submission


def check_tests(
    exercises: Sequence[Exercise], submission: Submission, limit: Limit
) -> list[Verdict]:
    folder = f"module{exercises[0].module}"
    sources = submission.runnable(folder)
    defined = {path: functions(text) for path, text in sources.items() if path.endswith(".py")}
    # The tests may be in a file with a name of the learner's choosing.
    claimed = {exercise.path for exercise in all_exercises()}
    strays = [
        path
        for path in sorted(defined.keys() - claimed)
        if path.rpartition("/")[0] == folder
        and (source.tests_among(defined[path]) or path.startswith(f"{folder}/test"))
    ]

    verdicts, trials = [], []
    for exercise in exercises:
        try:
            begun = not is_untouched(exercise.path, submission.text(exercise.path))
        except ValueError as error:
            verdicts.append(Verdict(exercise, Status.FAILED, str(error)))
            continue
        if begun or strays:
            trials.append((exercise, [exercise.path] if begun else strays))
        else:
            verdicts.append(Verdict(exercise, Status.NOT_STARTED, _where(exercise)))
    if not trials:
        return verdicts

    every = [function for found in defined.values() for function in found]
    copied = [function for function in every if is_a_lab_test(function)]
    facts = {
        "asserting": sorted(source.asserting(f for f in every if f not in copied)),
        "copied": [f"{function.name}:{source.first_line(function)}" for function in copied],
        "other_names": source.workbook_names(sources.values()),
    }
    plans = [_plan(exercise, paths, sources, defined) for exercise, paths in trials]
    reports = run_trials(folder, sources, plans, limit, facts)
    for (exercise, paths), report in zip(trials, reports, strict=True):
        verdicts.append(_verdict(exercise, report, strays, tried_strays=paths is strays))
    return verdicts


def _plan(
    exercise: Exercise,
    paths: list[str],
    sources: dict[str, str],
    defined: dict[str, list[Function]],
) -> Json:
    tests = [test for path in paths for test in source.tests_among(defined[path])]
    read_by_pytest = [*paths, *(path for path in sources if path.endswith("conftest.py"))]
    return {
        "files": [path.partition("/")[2] for path in paths],
        "bugs": [vars(bug) for bug in exercise.bugs],
        "defined": [(test.name, source.first_line(test)) for test in tests],
        "vacuous": all(map(source.is_vacuous, tests)),
        "use_pytest": any(map(source.takes_fixtures, tests))
        or any(source.imports_pytest(sources[path]) for path in read_by_pytest),
    }


def _where(exercise: Exercise) -> str:
    return f"Write your tests in {exercise.path}."


def _verdict(exercise: Exercise, report: Json, strays: list[str], tried_strays: bool) -> Verdict:
    if "lab_fault" in report:
        message = f"This is the lab's fault, and not yours: {report['lab_fault']}."
        advice = "If that file was edited, undo the edit or check from a clean copy of the lab."
        return Verdict(exercise, Status.NOT_CHECKED, f"{message} {advice}")

    alive = [bug for bug in exercise.bugs if bug.name in report.get("survivors", [])]
    if "problem" in report:
        lines = [report["problem"]]
    else:
        total, ignored = len(exercise.bugs), list(report["ignored"].items())
        lines = [f"Your tests pass, and catch {total - len(alive)} of {total} planted bugs."]
        lines += [f"Survived: {bug.name}. {bug.hint}" for bug in alive]
        lines += [f"{name} {why}, so it earns nothing." for name, why in ignored[:3]]
        if not alive:
            return Verdict(exercise, Status.PASSED, "\n".join(lines))

    if tried_strays:
        tried = f"Also tried {', '.join(strays)}: {lines[0]}"
        return Verdict(exercise, Status.NOT_STARTED, f"{_where(exercise)} {tried}", noticed=True)
    if strays:
        lines.append(f"Only {exercise.path} was run for this, and not {', '.join(strays)}.")
    survivors, troubles = [bug.name for bug in alive], lines[:1] if "problem" in report else []
    return Verdict(
        exercise, Status.FAILED, "\n".join(lines), survivors=survivors, troubles=troubles
    )
