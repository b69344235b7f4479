"""What the benchmarks share. Each begins in an empty working folder, and returns Timings."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter

from project.lab.environment import clean_environment
from project.lab.places import PACKAGE

Timings = dict[str, float]  # seconds: the baseline first, then what is compared with it
ENVIRONMENT = clean_environment() | {"PYTHONPATH": str(PACKAGE.parent)}


def seconds(task: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    task(*arguments)
    return perf_counter() - began


def alternate(work: Mapping[str, Callable[[], object]], turns: int, per: int = 1) -> Timings:
    """Take turns, so that a busy moment slows every side, and keep the medians."""
    rounds = [{name: seconds(task) for name, task in work.items()} for _ in range(turns)]
    return {name: median(timings[name] for timings in rounds) / per for name in work}


def python(*arguments: object, **settings: str) -> None:
    """Run Python with these extra environment variables, and wait for it to succeed."""
    command, nowhere = [sys.executable, *map(str, arguments)], subprocess.DEVNULL
    process = subprocess.Popen(command, env=ENVIRONMENT | settings, stdout=nowhere, stderr=nowhere)
    try:
        if code := process.wait():
            raise ValueError(f"`{' '.join(command)}` exited with code {code}, so it was not timed")
    finally:
        process.terminate()  # If this was interrupted, let the command clear up after itself.
        process.wait()


def quay(*arguments: object) -> None:
    python("-m", "project", *arguments)
