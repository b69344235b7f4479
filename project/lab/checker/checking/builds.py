"""A `build` exercise. The trial judges a controller, and the explorer judges an engine."""

import sys
import threading
from pathlib import Path

from project.lab.checker.checking.child import Child
from project.lab.checker.checking.runner import Runner
from project.lab.checker.exercises import Exercise, Status, Verdict

# As multiples of the runner's time limit. At its default they match the two commands.
LAUNCH_TIME, EXPLORATION_TIME = 2, 6


def check_build(exercise: Exercise, files: dict[str, bytes], runner: Runner) -> Verdict:
    files = {f"workbook/{path}": data for path, data in files.items()}
    path, seconds = f"workbook/{exercise.path}", EXPLORATION_TIME * runner.seconds
    if exercise.stage:
        stage = {"path": path, "stage": exercise.stage, "seconds": LAUNCH_TIME * runner.seconds}
        reports, stopped = runner.run("builds.run_trial", stage, files, max(seconds, 60))
    else:
        reports, stopped = runner.run("builds.run_explorer", {"path": path}, files, seconds)
    if stopped:
        return Verdict(exercise, Status.FAILED, stopped, troubles=[stopped], repeatable=False)
    report = reports[-1]
    return Verdict(exercise, Status(report.pop("status")), **report)


# These run in the child. Each imports its own judge, which is slow to import.


def run_explorer(child: Child, path: str) -> None:
    from project.lab.checker.explorer.own_engine import judge_own_methods

    sys.path += child.packages
    child.begin("exploring")
    try:
        passed, message = judge_own_methods(Path(path))
    except ValueError as error:  # It could not be loaded.
        passed, message = False, str(error)
    child.report(status=Status.PASSED if passed else Status.FAILED, message=message)


def run_trial(child: Child, path: str, stage: str, seconds: float) -> None:
    from project.lab.faults.judge import ran_away
    from project.lab.faults.launch import python_file
    from project.lab.stopping import stopping_tidily
    from project.lab.trial.breaches import hint_of, rule_of
    from project.lab.trial.trial import judge_of, run_stage

    threading.stack_size(2**20)  # Stacks count as memory, and the judge has several a core.
    file = Path(path).absolute()
    # The judge limits each launch itself, so it need only show that it is still at work.
    judge = judge_of(python_file(file, seconds, file.parent), lambda: child.begin("being judged"))
    with stopping_tidily():
        result = run_stage(judge, stage)

    remark = f" Note that {result.remark}." if result.remark else ""
    shortest = result.failures[0] if result.failures else None
    if shortest is None or shortest.breach is None:
        message = f"No rule was broken in {result.tally} schedules.{remark}"
        return child.report(status=Status.PASSED, message=message)
    breach = shortest.breach
    lines = [
        f"{result.tally} schedules fail, such as: {shortest.title}.{remark}",
        f"{rule_of(breach.name)} {breach}",
    ]
    if breach.name == "crash" and breach.event:
        output = shortest.outputs[breach.event.launch - 1]
        lines += [line[:200] for line in output.strip().splitlines()[-1:]]
    child.report(
        status=Status.FAILED,
        message="\n".join([*lines, hint_of(breach.name)]),
        survivors=[breach.name],
        repeatable=not any(map(ran_away, result.played)),
    )
