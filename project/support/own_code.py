"""Load a Python file that a learner wrote, and find their line in an error.

describe(error, Path("workbook/module3/agent.py"))
    agent.py line 12 raised KeyError: 'name'
"""

import sys
import traceback
from pathlib import Path
from types import ModuleType

LESSONS = Path(__file__).parents[1]  # A file that is saved here has no neighbours of its own.


def load(file: Path, package: str = "") -> ModuleType:
    """Run the file in this process. If that raises, a ValueError says where."""
    file = file.absolute()
    source = file.read_bytes()
    module = ModuleType("own_code")
    module.__file__, module.__package__ = str(file), package
    sys.modules[module.__name__] = module  # Dataclasses look for their module here.
    sys.path.append(str(file.parent))  # so that it can import its neighbours
    try:
        exec(compile(source, str(file), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(describe(error, file)) from None
    return module


def describe(error: BaseException, file: Path) -> str:
    line = last_line(error, file.absolute())
    where = f"{Path(line.filename).name} line {line.lineno}" if line else file.name
    return f"{where} raised {summary(error)}"[:500]


def summary(error: BaseException) -> str:
    detail = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {detail}".removesuffix(": ")


def last_line(error: BaseException, home: Path) -> traceback.FrameSummary | None:
    """The last one that the error passed through in a folder, or in a file and its neighbours."""
    frames = list(traceback.extract_tb(error.__traceback__))
    if isinstance(error, SyntaxError):
        frames.append(traceback.FrameSummary(error.filename or "", error.lineno, ""))
    for frame in reversed(frames):
        file = Path(frame.filename)
        if file.is_relative_to(home) or file.parent == home.parent != LESSONS:
            return frame
    return None
