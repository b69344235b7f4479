"""A loop of the learner's own: a Python file that defines `run(control)`.

The file runs in this process, with all your rights. Only a command line names one: a store
keeps its name as a label, and never causes it to be run.
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from project.access.contracts import Halt
from project.access.control import Control
from project.access.desk import Runners
from project.access.reasons import Reason
from project.support.database import StoreError
from project.support.own_code import describe, load

PREFIX = "file "


def label(file: str) -> str:
    return PREFIX + Path(file).name


def runners_in(file: str) -> Runners:
    """Its prints go to stderr. If it raises, the run stops with a receipt that says where."""
    path = Path(file)
    if not path.is_file():
        raise ValueError(f"{path}: no such file; a runner is agent, baseline, mcp or a .py file")
    with redirect_stdout(sys.stderr):
        run = getattr(load(path), "run", None)
    if not callable(run):
        raise ValueError(f"{path} must define run(control)")

    def runner(control: Control) -> None:
        try:
            with redirect_stdout(sys.stderr):
                run(control)
        except (Halt, StoreError):
            raise
        except (Exception, SystemExit) as error:
            control.end(Reason.INTERRUPTED, describe(error, path))
        control.end(Reason.INTERRUPTED, f"{path.name} returned while the run was still going.")

    return {label(file): runner}
