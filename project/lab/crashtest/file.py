"""Read a crashtest file, and refuse a wrong one by the name of its key."""

import difflib
import os
import re
import sys
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from project.lab.crashtest.faults import KINDS
from project.lab.environment import clean_environment
from project.lab.faults.launch import Program
from project.lab.faults.schedules import Json
from project.models.schemas import problems
from project.support.textfiles import parse_data, read_text

FORMAT = 1
EXAMPLE = Path(__file__).parent / "example"
SECONDS, HOLD_SECONDS = 30.0, 12.0
RESERVED = ("state", "scratch", "port", "python")
# {{word}} is the text {word}, and ${word} is left for a shell.
PLACEHOLDER = re.compile(r"\{(\{[\w-]+\})\}|(?<!\$)\{([A-Za-z_][\w-]*)\}")

WORD = {"type": ["string", "integer"]}
COMMAND = {"type": "array", "items": WORD, "minItems": 1}
ENV = {"type": "object", "additionalProperties": WORD}
TIME = {"type": "number", "exclusiveMinimum": 0, "maximum": 600}
SERVICE_KEYS: Json = {"start": COMMAND, "env": ENV, "url": {"type": "string"}, "reset": COMMAND}
EFFECT = {**COMMAND, "type": ["string", "array"]}
KEYS: Json = {
    "format": {},
    "run": COMMAND,
    "env": ENV,
    "inherit": {"type": "array", "items": {"type": "string"}},
    "skip": {"type": "array", "items": {"enum": list(KINDS)}},
    "timeout": TIME,
    "hold": TIME,
    "services": {"type": "object", "minProperties": 1, "maxProperties": 20},
    "effects": {"type": "object", "minProperties": 1, "additionalProperties": EFFECT},
}
NEEDED = {
    "run": "the agent's command, above the first [table]",
    "services": "a [services.NAME] table for each test double",
    "effects": "an [effects] table, which says what to count",
}


class Command(NamedTuple):
    words: list[str]
    env: dict[str, str]


class Service(NamedTuple):
    command: Command  # It starts the service, or resets one that has a `url`.
    url: str = ""


@dataclass(frozen=True)
class Crashtest:
    folder: Path
    run: Command
    services: dict[str, Service]
    effects: dict[str, str | Command]  # an address, or a command
    skip: list[str]
    seconds: float  # for one launch, a service's start or reply, or one command
    hold: float
    inherited: dict[str, str]

    def program(self, command: Command, values: Mapping[str, str]) -> Program:
        env = {name: fill(value, values) for name, value in command.env.items()}
        words = [fill(word, values) for word in command.words]
        environment = {**clean_environment(), **self.inherited, **env}
        return Program(words, self.seconds, self.folder, environment)


def fill(text: str, values: Mapping[str, str]) -> str:
    known = {"python": sys.executable, **values}
    return PLACEHOLDER.sub(lambda found: found[1] or known[found[2]], text)


def loopback(url: str, key: str) -> tuple[str, int]:
    """The host and the port. No name is looked up, so none can lead elsewhere."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or 80
        if parts.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback):
            return host, port
    except ValueError:
        pass
    raise ValueError(
        f"{key} must be an http:// address on loopback, such as http://127.0.0.1:8000,"
        " because this tool makes things happen twice on purpose"
    )


def read_crashtest(path: Path) -> Crashtest:
    text = read_text(path)
    try:
        return _crashtest(parse_data(tomllib.loads, text), path.absolute().parent)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _crashtest(data: Json, folder: Path) -> Crashtest:
    if str(data.get("format", FORMAT)) != str(FORMAT):
        raise ValueError(f"format must be {FORMAT}; a newer North Quay Lab may read this file")
    data = _table(data, KEYS, "")
    for key, form in NEEDED.items():
        if key not in data:
            raise ValueError(f"the key {key} is missing; give {form}")
    for name in data.get("inherit", []):
        if name not in os.environ:
            raise ValueError(f"inherit names {name}, which is not set in your environment")

    names = list(data["services"])
    effects = {
        name: _effect(value, f"effects.{name}", names) for name, value in data["effects"].items()
    }
    return Crashtest(
        folder,
        run=_command(data, "run", "", ["state", *names]),
        services={name: _service(name, table, names) for name, table in data["services"].items()},
        effects=effects,
        skip=data.get("skip", []),
        seconds=data.get("timeout", SECONDS),
        hold=data.get("hold", HOLD_SECONDS),
        inherited={name: os.environ[name] for name in data.get("inherit", [])},
    )


def _table(given: Any, keys: Json, prefix: str) -> Json:
    """With its keys in lower case, and each one checked."""
    if not isinstance(given, dict):
        raise ValueError(f"{prefix.rstrip('.')} must be a table, as in [{prefix.rstrip('.')}]")
    table: Json = {}
    for typed, value in given.items():
        key = typed.lower()
        if key not in keys or key in table:
            trouble = "is given twice" if key in table else f"is unknown; {_suggest(key, keys)}"
            above = " (that one belongs above the first [table])" if prefix and key in KEYS else ""
            raise ValueError(f"the key {prefix}{typed} {trouble}{above}")
        if keys[key] is COMMAND and isinstance(value, str):
            raise ValueError(f'{prefix}{key} must be a list of words, as in ["python3", "a.py"]')
        if found := problems(keys[key], value, prefix + key):
            raise ValueError(found[0])
        table[key] = value
    return table


def _service(name: str, given: Any, names: list[str]) -> Service:
    prefix = f"services.{name}."
    if name in RESERVED or not re.fullmatch(r"[A-Za-z_][\w-]*", name):
        raise ValueError(f"services.{name} must be named by one word, and not by one of {RESERVED}")
    table = _table(given, SERVICE_KEYS, prefix)
    if "url" in table:
        loopback(table["url"], f"{prefix}url")
    ways = table.keys() - {"env"}
    if ways == {"start"}:
        command = _command(table, "start", prefix, ["port", "scratch", *names])
        if not any("{port}" in text for text in [*command.words, *command.env.values()]):
            raise ValueError(f"{prefix}start must be told its {{port}}, in a word or in its env")
        return Service(command)
    if ways == {"url", "reset"}:
        return Service(_command(table, "reset", prefix, names), table["url"].rstrip("/"))
    raise ValueError(f"services.{name} needs either start, or both url and reset")


def _effect(value: str | list[str], key: str, names: list[str]) -> str | Command:
    if isinstance(value, list):
        return _command({key: value}, key, "", ["state", "scratch", *names])
    _require_known(value, key, names)
    loopback(fill(value, dict.fromkeys(names, "http://127.0.0.1:1")), key)
    return value


def _command(table: Json, key: str, prefix: str, known: list[str]) -> Command:
    words = list(map(str, table[key]))
    env = {name: str(value) for name, value in table.get("env", {}).items()}
    for word in words:
        _require_known(word, prefix + key, known)
    for name, value in env.items():
        if not re.fullmatch("[^=\0]+", name):
            raise ValueError(f"{prefix}env holds {name!r}, which cannot name a variable")
        _require_known(value, f"{prefix}env.{name}", known)
    return Command(words, env)


def _require_known(text: str, key: str, known: list[str]) -> None:
    if "\0" in text:
        raise ValueError(f"{key} holds a NUL character, which no program can be given")
    for _, name in PLACEHOLDER.findall(text):
        if name and name not in [*known, "python"]:
            advice = f"{_suggest(name, [*known, 'python'])}, or {{{{{name}}}}} for that very text"
            raise ValueError(f"{key} holds {{{name}}}, which means nothing there; {advice}")


def _suggest(word: str, known: Collection[str]) -> str:
    return f"try {', '.join(difflib.get_close_matches(word, known) or known)}"
