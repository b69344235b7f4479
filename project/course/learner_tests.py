"""Judge one module's test exercises: which files to try, and what the outcome means."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from project.course.exercises import Exercise, Verdict, all_exercises
from project.course.starters import starter
from project.course.submissions import Submission
from project.course.supervisor import Json, Limit, run_trials

# A learner's copy of one of these would be tested in place of the real code and its bugs.
LESSONS = ("workflow.py", "engine.py", "checkpoints.py")


def check_tests(
    exercises: Sequence[Exercise], submission: Submission, limit: Limit
) -> list[Verdict]:
    folder = f"module{exercises[0].module}"
    sources = {}
    for path in submission.files:
        if path.startswith(folder) and path.endswith(".py") and Path(path).name not in LESSONS:
            with suppress(ValueError):  # An unreadable helper shows up as an import error.
                # The copy is UTF-8, whatever its coding line says.
                sources[Path(path).name] = re.sub(
                    "(?m)^#.*coding[:=].*", "#", submission.text(path)
                )
    claimed = {Path(e.path).name for e in all_exercises() if e.path.startswith(folder)}
    strays = sorted(name for name in sources if name.startswith("test") and name not in claimed)

    verdicts, trials = [], []
    for exercise in exercises:
        try:
            begun = _code(submission.text(exercise.path)) not in ([], _code(starter(exercise)))
        except ValueError as error:
            verdicts.append(Verdict(exercise, "failed", str(error)))
            continue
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


def _code(text: str) -> list[str]:
    """The lines that matter: no opening docstring, comments, blank lines or spacing."""
    lines = map(str.strip, re.sub(r'(?s)\A\s*""".*?"""', "", text).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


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
