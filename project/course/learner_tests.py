"""Judge a learner's tests in a child process. This contains accidents; it is no sandbox."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from project.course.exercises import Exercise, Verdict, all_exercises
from project.course.starters import starter
from project.course.submissions import Submission
from project.places import PACKAGE

MAX_OUTPUT_BYTES = 1_000_000
START = "import sys; sys.path.append(sys.argv.pop()); from project.course.child import main; main()"


def check_tests(exercise: Exercise, submission: Submission, seconds: float) -> Verdict:
    code = _code(submission.text(exercise.path))
    if code and code != _code(starter(exercise)):
        return _judge(exercise, submission, [exercise.file], seconds)

    # The tests may be in a file with a name of the learner's own choosing.
    message = f"Write your tests in {exercise.path}."
    claimed = {other.path for other in all_exercises()}
    tests = re.compile(rf"module{exercise.module}/test[^.]*\.py")
    others = [Path(p).name for p in submission.files if tests.fullmatch(p) and p not in claimed]
    if others:
        verdict = _judge(exercise, submission, sorted(others), seconds)
        if verdict.status == "passed":
            return verdict
        message += f" Also tried {', '.join(others)}: {verdict.message.splitlines()[0]}"
    return Verdict(exercise, "not_started", message)


def _code(text: str) -> list[str]:
    """The lines that matter: no opening docstring, comments, blank lines or spacing."""
    lines = map(str.strip, re.sub(r'(?s)\A\s*""".*?"""', "", text).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _judge(exercise: Exercise, submission: Submission, files: list[str], seconds: float) -> Verdict:
    folder = f"module{exercise.module}"
    with tempfile.TemporaryDirectory(prefix="quay-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        (scratch / folder).mkdir()
        for path in submission.files:
            if path.startswith(folder) and path.endswith(".py"):
                with suppress(ValueError):  # An unreadable helper shows up as an import error.
                    text = re.sub(r"(?m)^(#.*?)coding[:=]", r"\1", submission.text(path), count=1)
                    (scratch / path).write_text(text, encoding="utf-8")
        (scratch / folder / "__init__.py").touch()
        plan = {"folder": folder, "files": files, "bugs": [asdict(bug) for bug in exercise.bugs]}
        (scratch / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        report = _run_child(scratch, seconds)

    if "problem" in report:
        return Verdict(exercise, "failed", report["problem"])
    alive = [bug for bug in exercise.bugs if bug.name in report["survivors"]]
    total = len(exercise.bugs)
    lines = [f"Your tests pass, and catch {total - len(alive)} of {total} planted bugs."]
    lines += [f"Survived: {bug.name}. {bug.hint}" for bug in alive]
    lines += [f"{name} {why}, so it earns nothing." for name, why in report["ignored"].items()][:3]
    status = "failed" if alive else "passed"
    return Verdict(exercise, status, "\n".join(lines), survivors=[bug.name for bug in alive])


def _run_child(scratch: Path, seconds: float) -> dict[str, Any]:
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", START, str(PACKAGE.parent)]
    environment = {k: v for k, v in os.environ.items() if not re.search("KEY|TOKEN|SECRET", k)}
    (scratch / "rounds.txt").touch()
    with (scratch / "output.txt").open("wb") as output:
        child = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            trouble = _watch(child, scratch, seconds, output.fileno())
        finally:
            if sys.platform != "win32":  # End whatever the child started, too.
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
    if not trouble:
        with suppress(ValueError):
            report: dict[str, Any] = json.loads(_read(scratch / "report.json"))
            return report
        trouble = f"The process ended early (code {child.returncode}; os._exit or a crash?)"
    where = _read(scratch / "where.txt") or "starting"
    round_ = _read(scratch / "rounds.txt").strip().rpartition("\n")[2]
    return {"problem": f"{trouble} while {where} {round_}".strip() + "."}


def _watch(child: subprocess.Popen[bytes], scratch: Path, seconds: float, output: int) -> str:
    """Wait for the child. Each round of the tests gets the whole time limit."""
    rounds, deadline = "", time.monotonic() + seconds
    while True:
        ended = child.poll() is not None
        if os.fstat(output).st_size > MAX_OUTPUT_BYTES:
            return f"Too much output (over {MAX_OUTPUT_BYTES:,} bytes)"
        if ended:
            return ""
        if (now := _read(scratch / "rounds.txt")) != rounds:
            rounds, deadline = now, time.monotonic() + seconds
        if time.monotonic() > deadline:
            return f"Timed out at the time limit of {seconds:g} s (an endless loop?)"
        time.sleep(0.01)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
