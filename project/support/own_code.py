"""Load a Python file that a learner wrote, and find their line in an error.

describe(error, Path("workbook/module3/agent.py"))
    agent.py line 12 raised KeyError: 'name'
"""

import sys
import traceback
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

LESSONS = Path(__file__).parents[1]  # A file that is saved here has no neighbours of its own.


def load(file: Path, package: str = "") -> ModuleType:
    """Run the file in this process. If that raises, a ValueError says where."""
    file = file.absolute()
    file.read_bytes()  # If it cannot be read, that is not the code's fault.
    sys.path.append(str(file.parent))  # so that it can import its neighbours
    try:
        return execute(f"{package}.own_code".removeprefix("."), file)
    except (Exception, SystemExit) as error:
        raise ValueError(describe(error, file)) from None


def execute(name: str, file: Path) -> ModuleType:
    """An import that neither reads nor leaves a compiled file."""
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(file))))
    module.__file__ = str(file)
    sys.modules[name] = module  # Dataclasses look for their module here.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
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
