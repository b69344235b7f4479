"""Judge one module's test exercises: which files to try, and what the outcome means."""

from collections.abc import Sequence
from pathlib import Path

from project.course.checking.source import python_sources, significant_lines
from project.course.checking.supervisor import Json, Limit, run_trials
from project.course.exercises import Exercise, Verdict, all_exercises
from project.course.starters import starter
from project.course.workbook import Submission


def check_tests(
    exercises: Sequence[Exercise], submission: Submission, limit: Limit
) -> list[Verdict]:
    folder = f"module{exercises[0].module}"
    sources = python_sources(submission, folder)
    claimed = {Path(e.path).name for e in all_exercises() if e.path.startswith(folder)}
    strays = sorted(name for name in sources if name.startswith("test") and name not in claimed)

    verdicts, trials = [], []
    for exercise in exercises:
        try:
            code = significant_lines(submission.text(exercise.path))
        except ValueError as error:
            verdicts.append(Verdict(exercise, "failed", str(error)))
            continue
        begun = code not in ([], significant_lines(starter(exercise)))
        if begun or strays:  # The tests may be in a file with a name of the learner's choosing.
            trials.append((exercise, [exercise.file] if begun else strays))
        else:
            verdicts.append(Verdict(exercise, "not_started", _where(exercise)))

    plans = [{"files": files, "bugs": [vars(bug) for bug in e.bugs]} for e, files in trials]
    reports = run_trials(folder, sources, plans, limit)
    for (exercise, files), report in zip(trials, reports, strict=True):
        verdict = _verdict(exercise, report)
        if files is strays and verdict.status == "failed":
            tried = f"Also tried {', '.join(strays)}: {verdict.message.splitlines()[0]}"
            verdict = Verdict(exercise, "not_started", f"{_where(exercise)} {tried}", noticed=True)
        verdicts.append(verdict)
    return verdicts


def _where(exercise: Exercise) -> str:
    return f"Write your tests in {exercise.path}."


def _verdict(exercise: Exercise, report: Json) -> Verdict:
    if "problem" in report:
        return Verdict(exercise, "failed", report["problem"])
    alive = [bug for bug in exercise.bugs if bug.name in report["survivors"]]
    total = len(exercise.bugs)
    lines = [f"Your tests pass, and catch {total - len(alive)} of {total} planted bugs."]
    lines += [f"Survived: {bug.name}. {bug.hint}" for bug in alive]
    lines += [f"{name} {why}, so it earns nothing." for name, why in report["ignored"].items()][:3]
    status = "failed" if alive else "passed"
    return Verdict(exercise, status, "\n".join(lines), survivors=[bug.name for bug in alive])
