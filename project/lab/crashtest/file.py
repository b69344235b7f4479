"""Read a crashtest file, and refuse a wrong one by the name of its key."""

import os
import re
import sys
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from project.lab.crashtest.faults import KINDS, TORN
from project.lab.faults.launch import CAN_TEAR, Program
from project.lab.faults.schedules import Json
from project.support.tables import closed, described, require_valid, suggestion
from project.support.textfiles import parse_data, read_text

FORMAT = 1
EXAMPLE = Path(__file__).parent / "example"
SECONDS, HOLD_SECONDS = 30.0, 12.0
RESERVED = ("state", "scratch", "port", "python")
# {{word}} is the text {word}, and ${word} is left for a shell.
PLACEHOLDER = re.compile(r"\{(\{[\w-]+\})\}|(?<!\$)\{([A-Za-z_][\w-]*)\}")

TEXT = {"type": "string"}
WORD = {"type": ["string", "integer"]}
COMMAND = described(
    'a list of words, as in ["python3", "agent.py"]', type="array", items=WORD, minItems=1
)
ENV = {"type": "object", "additionalProperties": WORD}
TIME = {"type": "number", "exclusiveMinimum": 0, "maximum": 600}
TABLES = {"type": "object", "minProperties": 1}
SERVICE = closed(
    {
        "start": COMMAND,
        "ready": COMMAND,
        "env": ENV,
        "url": TEXT,
        "reset": COMMAND,
        "protocol": {"enum": ["http", "tcp"]},
    }
)
EFFECT = closed(
    {"url": TEXT, "headers": ENV, "command": COMMAND, "fields": {"type": "array", "items": WORD}}
)
FILE = closed(
    {
        "format": described(f"{FORMAT}, the only one that this release reads", enum=[FORMAT, "1"]),
        "run": COMMAND,
        "env": ENV,
        "inherit": {"type": "array", "items": TEXT},
        "skip": {"type": "array", "items": {"enum": list(KINDS)}},
        "tear": {"type": "boolean"},
        "timeout": TIME,
        "hold": TIME,
        "lease": TIME,
        "services": {**TABLES, "maxProperties": 20},
        "effects": TABLES,
    },
    "run",
    "services",
    "effects",
)


class Command(NamedTuple):
    key: str  # of the file, as in services.db.start
    words: list[str]
    env: dict[str, str]


class Service(NamedTuple):
    command: Command  # It starts the service, or resets one that has a `url`.
    is_tcp: bool
    url: str = ""
    ready: Command | None = None


class Effect(NamedTuple):
    source: str | Command  # an address, or a command
    headers: dict[str, str]
    fields: list[str] | None  # None leaves the choice to the clean runs.

    @property
    def is_the_agents_own(self) -> bool:
        """No service knows the state folder."""
        return isinstance(self.source, Command) and "{state}" in " ".join(self.source.words)


@dataclass(frozen=True)
class Crashtest:
    folder: Path
    run: Command
    services: dict[str, Service]
    effects: dict[str, Effect]
    skip: list[str]
    seconds: float  # for one launch, a service's start or reply, or one command
    hold: float
    lease: float | None
    inherited: dict[str, str]
    is_strict: bool = False  # A job that gave up fails too.

    def program(self, command: Command, values: Mapping[str, str]) -> Program:
        env = {name: fill(value, values) for name, value in command.env.items()}
        words = [fill(word, values) for word in command.words]
        return Program(words, self.seconds, self.folder).with_settings(self.inherited | env)


def fill(text: str, values: Mapping[str, str]) -> str:
    known = {"python": sys.executable, **values}
    return PLACEHOLDER.sub(lambda found: found[1] or known[found[2]], text)


def loopback(url: str, key: str, is_tcp: bool = False) -> tuple[str, int]:
    """The host and the port. No name is looked up, so none can lead elsewhere."""
    with suppress(ValueError):
        parts = urlsplit(f"http://{url}" if is_tcp else url)
        host, port = parts.hostname or "", parts.port or 80
        is_well_formed = re.fullmatch(r"[^/@]+:\d+", url) if is_tcp else parts.scheme == "http"
        if is_well_formed and (host == "localhost" or ip_address(host).is_loopback):
            return host, port
    form = "a host and a port" if is_tcp else "an address"
    example = "127.0.0.1:5432" if is_tcp else "http://127.0.0.1:8000"
    raise ValueError(
        f"{key} must be {form} on loopback, such as {example},"
        " because this tool makes things happen twice on purpose"
    )


def read_crashtest(path: Path) -> Crashtest:
    text = read_text(path)
    try:
        return _crashtest(_table(parse_data(tomllib.loads, text), FILE, ""), path.absolute().parent)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _crashtest(data: Json, folder: Path) -> Crashtest:
    for name in data.get("inherit", []):
        if name not in os.environ:
            raise ValueError(f"inherit names {name}, which is not set in your environment")
    names = list(data["services"])
    services = {name: _service(name, table, names) for name, table in data["services"].items()}
    return Crashtest(
        folder,
        run=_command(data, "run", ["state", *names]),
        services=services,
        effects={name: _effect(name, given, services) for name, given in data["effects"].items()},
        skip=data.get("skip", []) + ([] if data.get("tear") and CAN_TEAR else [TORN]),
        seconds=data.get("timeout", SECONDS),
        hold=data.get("hold", HOLD_SECONDS),
        lease=data.get("lease"),
        inherited={name: os.environ[name] for name in data.get("inherit", [])},
    )


def _table(given: object, schema: Json, path: str) -> Json:
    """With its keys in lower case, and each one checked."""
    if not isinstance(given, dict):
        raise ValueError(f"{path} must be a table, as in [{path}]")
    table = {key.lower(): value for key, value in given.items()}
    if len(table) < len(given):
        raise ValueError(f"{path or 'the file'} gives one key twice, in different letter cases")
    for key in table.keys() & FILE["properties"].keys() - schema["properties"].keys():
        raise ValueError(f"{path}.{key} is not a key here; it belongs above the first [table]")
    require_valid(schema, table, path)
    return table


def _service(name: str, given: object, names: list[str]) -> Service:
    key = f"services.{name}"
    if name in RESERVED or not re.fullmatch(r"[A-Za-z_][\w-]*", name):
        raise ValueError(f"{key} must be named by one word, and not by one of {RESERVED}")
    table = _table(given, SERVICE, key)
    is_tcp, ways = table.get("protocol") == "tcp", table.keys() - {"env", "protocol"}
    if ways == {"url", "reset"}:
        url = table["url"].rstrip("/")
        loopback(url, f"{key}.url", is_tcp)
        return Service(_command(table, f"{key}.reset", names), is_tcp, url)
    if ways - {"ready"} != {"start"}:
        raise ValueError(f"{key} needs either start, or both url and reset")
    known = ["port", "scratch", *names]
    start = _command(table, f"{key}.start", known)
    if not any("{port}" in text for text in [*start.words, *start.env.values()]):
        raise ValueError(f"{key}.start must be told its {{port}}, in a word or in its env")
    ready = _command(table, f"{key}.ready", known) if "ready" in table else None
    return Service(start, is_tcp, ready=ready)


def _effect(name: str, given: object, services: dict[str, Service]) -> Effect:
    key = f"effects.{name}"
    if isinstance(given, str | list):
        given = {"url" if isinstance(given, str) else "command": given}
    table = _table(given, EFFECT, key)
    fields = list(map(str, table["fields"])) if "fields" in table else None
    if table.keys() - {"fields"} == {"command"}:
        command = _command(table, f"{key}.command", ["state", "scratch", *services])
        return Effect(command, {}, fields)
    if "url" not in table or "command" in table:
        raise ValueError(f"{key} needs either a url, which may have headers, or a command")
    _require_known(table["url"], key, list(services))
    urls = {n: "127.0.0.1:1" if s.is_tcp else "http://127.0.0.1:1" for n, s in services.items()}
    loopback(fill(table["url"], urls), key)
    headers = {header: str(value) for header, value in table.get("headers", {}).items()}
    return Effect(table["url"], headers, fields)


def _command(table: Json, key: str, known: list[str]) -> Command:
    own_key = key.rpartition(".")[2]
    words = list(map(str, table[own_key]))
    env = {name: str(value) for name, value in table.get("env", {}).items()}
    for word in words:
        _require_known(word, key, known)
    for name, value in env.items():
        _require_known(value, f"{key.removesuffix(own_key)}env.{name}", known)
    return Command(key, words, env)


def _require_known(text: str, key: str, known: list[str]) -> None:
    for _, name in PLACEHOLDER.findall(text):
        if name and name not in [*known, "python"]:
            advice = f"{suggestion(name, [*known, 'python'])}, or {{{{{name}}}}} for that very text"
            raise ValueError(f"{key} holds {{{name}}}, which means nothing there; {advice}")
