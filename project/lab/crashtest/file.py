"""Read a crashtest file, and refuse a wrong one by the name of its key."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from project.lab.crashtest.faults import KINDS, TORN
from project.lab.environment import clean_environment
from project.lab.faults.launch import CAN_TEAR, Program
from project.lab.faults.schedules import Json
from project.support.tables import closed, described, require_valid, suggestion
from project.support.textfiles import parse_data, read_text

FORMAT = 1
EXAMPLE = Path(__file__).parent / "example"
SECONDS, HOLD_SECONDS = 30.0, 12.0
MOST_SERVICES = 20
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
TABLES = described("at least one [table]", type="object", minProperties=1)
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
        "format": {},
        "run": COMMAND,
        "env": ENV,
        "inherit": {"type": "array", "items": TEXT},
        "skip": {"type": "array", "items": {"enum": list(KINDS)}},
        "tear": {"type": "boolean"},
        "timeout": TIME,
        "hold": TIME,
        "lease": TIME,
        "services": TABLES,
        "effects": TABLES,
    },
    "run",
    "services",
    "effects",
)


class Command(NamedTuple):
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

    def program(self, command: Command, values: Mapping[str, str]) -> Program:
        env = {name: fill(value, values) for name, value in command.env.items()}
        words = [fill(word, values) for word in command.words]
        environment = {**clean_environment(), **self.inherited, **env}
        return Program(words, self.seconds, self.folder, environment)

    def settings(self) -> Iterator[tuple[str, str]]:
        """Each name and value that might hold a secret. A command's word has no name."""
        yield from self.inherited.items()
        sources = [effect.source for effect in self.effects.values()]
        for each in [self.run, *(service.command for service in self.services.values()), *sources]:
            if isinstance(each, Command):
                yield from [*each.env.items(), *(("", word) for word in each.words)]
            else:
                yield "", each
        for effect in self.effects.values():
            yield from effect.headers.items()


def fill(text: str, values: Mapping[str, str]) -> str:
    known = {"python": sys.executable, **values}
    return PLACEHOLDER.sub(lambda found: found[1] or known[found[2]], text)


def loopback(url: str, key: str, is_tcp: bool = False) -> tuple[str, int]:
    """The host and the port. No name is looked up, so none can lead elsewhere."""
    try:
        parts = urlsplit(f"http://{url}" if is_tcp else url)
        host, port = parts.hostname or "", parts.port or 80
        if parts.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback):
            return host, port
    except ValueError:
        pass
    example = "127.0.0.1:5432" if is_tcp else "http://127.0.0.1:8000"
    raise ValueError(
        f"{key} must be an address on loopback, such as {example},"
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
    data = _table(data, FILE, "")
    for name in data.get("inherit", []):
        if name not in os.environ:
            raise ValueError(f"inherit names {name}, which is not set in your environment")
    if len(names := list(data["services"])) > MOST_SERVICES:
        raise ValueError(f"services must be at most {MOST_SERVICES}")

    services = {name: _service(name, table, names) for name, table in data["services"].items()}
    effects = {name: _effect(name, given, services) for name, given in data["effects"].items()}
    return Crashtest(
        folder,
        run=_command(data, "run", "", ["state", *names]),
        services=services,
        effects=effects,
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
    prefix = f"services.{name}."
    if name in RESERVED or not re.fullmatch(r"[A-Za-z_][\w-]*", name):
        raise ValueError(f"services.{name} must be named by one word, and not by one of {RESERVED}")
    table = _table(given, SERVICE, f"services.{name}")
    is_tcp, known = table.get("protocol") == "tcp", ["port", "scratch", *names]
    url = table.get("url", "").rstrip("/")
    if is_tcp and "url" in table and not re.fullmatch(r"[^/@]+:\d+", url):
        raise ValueError(f"{prefix}url must be a host and a port, such as 127.0.0.1:5432")
    if "url" in table:
        loopback(url, f"{prefix}url", is_tcp)
    ways = table.keys() - {"env", "protocol"}
    if ways - {"ready"} == {"start"}:
        command = _command(table, "start", prefix, known)
        if not any("{port}" in text for text in [*command.words, *command.env.values()]):
            raise ValueError(f"{prefix}start must be told its {{port}}, in a word or in its env")
        ready = _command(table, "ready", prefix, known) if "ready" in table else None
        return Service(command, is_tcp, ready=ready)
    if ways == {"url", "reset"}:
        return Service(_command(table, "reset", prefix, names), is_tcp, url)
    raise ValueError(f"services.{name} needs either start, or both url and reset")


def _effect(name: str, given: object, services: dict[str, Service]) -> Effect:
    key = f"effects.{name}"
    if isinstance(given, str | list):
        given = {"url" if isinstance(given, str) else "command": given}
    table = _table(given, EFFECT, key)
    fields = list(map(str, table["fields"])) if "fields" in table else None
    if table.keys() - {"fields"} == {"command"}:
        known = ["state", "scratch", *services]
        return Effect(_command(table, "command", f"{key}.", known), {}, fields)
    if "url" not in table or "command" in table:
        raise ValueError(f"{key} needs either a url, which may have headers, or a command")
    _require_known(table["url"], key, list(services))
    urls = {n: "127.0.0.1:1" if s.is_tcp else "http://127.0.0.1:1" for n, s in services.items()}
    loopback(fill(table["url"], urls), key)
    headers = {header: str(value) for header, value in table.get("headers", {}).items()}
    for header, value in headers.items():
        if not (re.fullmatch(r"[\w-]+", header, re.ASCII) and re.fullmatch("[ -~]*", value)):
            raise ValueError(f"{key}.headers holds {header!r}, which is not one line of ASCII")
    return Effect(table["url"], headers, fields)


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
            advice = f"{suggestion(name, [*known, 'python'])}, or {{{{{name}}}}} for that very text"
            raise ValueError(f"{key} holds {{{name}}}, which means nothing there; {advice}")
