"""The answer to a prediction about what a command prints.

command = "quay audit --year 1924 --json"
fields.year = { key = "draft.catalogue_year" }  a value in its JSON; `key` is the name if absent
fields.calls = { pattern = 'calls: (\\d+)' }     what the pattern's first group matches
fields.output = {}                              all of it
"""

import json
import os
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from project.lab.checker.checking.child import OUTPUT, Child
from project.lab.checker.checking.runner import Runner
from project.lab.checker.inifile import Printed, Value
from project.lab.places import PACKAGE
from project.support.textfiles import read_text

SECONDS = 30
PROGRAMS = {
    **{name: [sys.executable] for name in ("python", "python3", "py")},
    "quay": [sys.executable, "-m", "project"],
}


def words_of(command: str | list[str]) -> tuple[str, ...]:
    return tuple(shlex.split(command) if isinstance(command, str) else command)


@cache  # once, however large the class
def output_of(words: tuple[str, ...], folder: Path) -> tuple[str, str]:
    """What it printed, and why that is no use if it is not. It runs with no shell."""
    command = [*PROGRAMS.get(words[0], words[:1]), *words[1:]]
    arguments = {"command": command, "folder": str(folder)}
    reports, stopped = Runner(SECONDS).run("printed.run_command", arguments, files={})
    return ("", f"was stopped. {stopped}") if stopped else (reports[0]["text"], reports[0]["why"])


def run_command(child: Child, command: list[str], folder: str) -> None:
    """This runs in the child."""
    python = {"PYTHONPATH": str(PACKAGE.parent), "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    environment = {**os.environ, **python, "PYTHONIOENCODING": "utf-8"}
    child.begin("running")
    try:
        with open("errors.txt", "wb") as errors:
            code = subprocess.call(command, cwd=folder, env=environment, stderr=errors)
        text = read_text(Path(OUTPUT))
    except (OSError, ValueError) as error:
        return child.report(text="", why=f"cannot be used: {error}")
    complaints = Path("errors.txt").read_bytes()[-300:].decode(errors="replace").strip()
    why = f"printed nothing, and ended with code {code}. " + complaints.rpartition("\n")[2]
    child.report(text=text, why="" if text.strip() else why.strip())


def value_in(output: str, name: str, field: dict[str, Any]) -> Value:
    if field["pattern"]:
        found = re.search(field["pattern"], output, re.MULTILINE)
        if not found:
            raise ValueError(f"printed nothing that matches fields.{name}.pattern")
        return _typed((found[1] if found.re.groups else found[0]) or "")
    if name == "output" and not field["key"]:
        return _typed(output)
    key = field["key"] or name
    try:
        value = json.loads(output)
        for step in key.split("."):
            value = value[int(step) if isinstance(value, list) else step]
    except (ValueError, LookupError, TypeError):
        raise ValueError(
            f"printed no JSON with {key}; give fields.{name} a key or a pattern"
        ) from None
    return value if isinstance(value, bool) else _typed(_text(value))


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _typed(text: str) -> Value:
    """A number alone is compared as a number, so 7 is as good as 7.0."""
    text = " ".join(text.split())
    return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else Printed.of(text)
