"""The rule and the hint for each breach, from breaches.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def rule_of(breach: str) -> str:
    return str(_table()["rule"][_table()["breach"][breach][0]])


def hint_of(breach: str) -> str:
    return str(_table()["breach"][breach][1])


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
