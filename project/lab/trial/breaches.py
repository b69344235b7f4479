"""The rule and the hint for each breach, from breaches.toml."""

import tomllib
from pathlib import Path

TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def rule_of(breach: str) -> str:
    return str(TABLE["rule"][TABLE["breach"][breach][0]])


def hint_of(breach: str) -> str:
    return str(TABLE["breach"][breach][1])
