"""What the museum's services saw, in order. The rules judge this, and the story tells it."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Kind(StrEnum):
    # A controller's requests
    DELIVERY = "delivery"
    READ = "read"
    ORDER = "order"
    CHECK = "check"  # GET /orders
    MODEL = "model"
    OUTCOME = "outcome"
    # What happens to it
    BEGIN = "begin"
    REPLY = "reply"
    KILL = "kill"
    PAUSE = "pause"  # held, or released
    # What happens in the world
    APPROVAL = "approval"
    LANDING = "landing"
    CHANGE = "change"


SERVICES = {
    Kind.DELIVERY: "desk",
    Kind.READ: "catalogue",
    Kind.ORDER: "shop",
    Kind.CHECK: "shop",
    Kind.MODEL: "model",
    Kind.OUTCOME: "desk",
}


@dataclass(frozen=True)
class Event:
    kind: Kind
    job: str
    launch: int  # counted from 1, and 0 for what the world does by itself
    text: str
    data: Json = field(default_factory=dict)


class Breach(Exception):
    """The controller has failed. `name` is its entry in breaches.toml."""

    def __init__(self, name: str, detail: str) -> None:
        super().__init__(detail)
        self.name = name

    @property
    def rule(self) -> str:
        return str(_breaches()["rule"][_breaches()["breach"][self.name][0]])

    @property
    def hint(self) -> str:
        return str(_breaches()["breach"][self.name][1])


def shown(value: object, longest: int = 24) -> str:
    """A controller's value, cut to a length. Text is quoted unless it is one plain word."""
    if isinstance(value, str):
        text = value if len(value) <= longest else value[: longest - 3] + "..."
        is_word = re.fullmatch(r"[\w.-]+", text, re.ASCII) and not text.isdigit()
        return text if is_word else json.dumps(text)
    text = json.dumps(value)
    return text if len(text) <= longest else text[: longest - 3] + "..."


@cache
def _breaches() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("breaches.toml").read_text(encoding="utf-8"))
