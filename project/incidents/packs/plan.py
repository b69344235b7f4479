"""What a benchmark will run. Its manifest is what makes two runs the same generation."""

import hashlib
import itertools
import subprocess
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from project.incidents.evaluation.layers import VERSIONS
from project.incidents.fallible import RATES
from project.incidents.fixtures import Incident, from_table, load
from project.incidents.own_incident import as_table
from project.incidents.patterns import agent, evaluator_optimizer
from project.models.cost import Prices
from project.models.providers import PROVIDERS
from project.models.seam import Bundle, Model
from project.support.textfiles import files_matching, parse_data

PACK_FORMAT = 1
HERE = Path(__file__).parents[1]
Json = dict[str, Any]
SETTINGS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(
        ["name", "provider", "model", "base_url", "cap_field", "reasoning_effort"], (str,)
    ),
    **dict.fromkeys(["max_output_tokens", "context_window", "retries", "seed"], (int,)),
    **dict.fromkeys(["temperature", "timeout", "price_in", "price_out", *RATES], (int, float)),
}


class Entrant(NamedTuple):
    name: str
    model: Model
    prices: Prices | None = None

    def as_json(self) -> Json:
        prices = self.prices and asdict(self.prices)
        bundle = self.model.bundle
        return {"name": self.name, **asdict(bundle), "prices": prices, "notice": bundle.notice}


@dataclass
class Plan:
    entrants: list[Entrant]
    patterns: list[str]
    incidents: list[str]
    repeat: int = 1
    escalate: bool = False
    judge: Entrant | None = None
    own: dict[str, Incident] = field(default_factory=dict)  # a learner's incidents, by ID

    def incident(self, name: str) -> Incident:
        return self.own.get(name) or load(name)

    def cells(self) -> list[tuple[int, Entrant, str, str]]:
        repeats = range(1, self.repeat + 1)
        return list(itertools.product(repeats, self.entrants, self.incidents, self.patterns))

    def manifest(self, version: str) -> Json:
        prompts = [
            "runs.py",
            "tools.py",
            "fixtures.py",
            "stand_in.py",
            "fallible.py",
            "patterns/*.py",
        ]
        return {
            "format": PACK_FORMAT,
            "version": version,
            "bundles": [entrant.as_json() for entrant in self.entrants],
            "patterns": self.patterns,
            "incidents": self.incidents,
            "own_incidents": {name: as_table(incident) for name, incident in self.own.items()},
            "repeat": self.repeat,
            "escalate": self.escalate,
            "judge": self.judge and self.judge.as_json(),
            "limits": {
                "agent_steps": agent.MAX_STEPS,
                "agent_tool_calls": agent.MAX_TOOL_CALLS,
                "revisions": evaluator_optimizer.MAX_REVISIONS,
            },
            "prompts_digest": _digest(*prompts),
            "harness_digest": _digest("runner.py", "../models/*.py"),
            **scoring(),
        }


def incident_in(manifest: Json, name: str) -> Incident:
    stored = manifest.get("own_incidents", {}).get(name)
    return from_table(name, stored) if stored else load(name)


def scoring() -> Json:
    """What the scores depend on, besides the answers."""
    return {
        "fixtures_digest": _digest("data/*.toml"),
        "evaluator_versions": VERSIONS,
        "evaluator_digest": _digest("evaluation/**/*.py"),
    }


def commit() -> str | None:
    """The checkout's commit, if this is one."""
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "--git-dir", str(HERE.parents[1] / ".git"), "rev-parse", "HEAD"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return None


def parse_bundles(text: str, file: str) -> list[tuple[str, Bundle, Prices | None]]:
    try:
        document = parse_data(tomllib.loads, text)
        tables = document.pop("bundle", [])
        if document.pop("format", 1) != 1:
            raise ValueError("its format needs a newer North Quay Lab")
        if document or not tables or not isinstance(tables, list):
            raise ValueError("it must hold one or more [[bundle]] tables, and nothing else")
        found = [_bundle(dict(table)) for table in tables]
        if len({name for name, _, _ in found}) < len(found):
            raise ValueError("two bundles have the same name; give each its own `name`")
    except (ValueError, TypeError) as error:
        raise ValueError(f"{file}: {error}") from None
    return found


def _bundle(table: Json) -> tuple[str, Bundle, Prices | None]:
    for key, value in table.items():
        if key not in SETTINGS:
            raise ValueError(f"{key!r} is not one of the settings: {', '.join(SETTINGS)}")
        if type(value) not in SETTINGS[key] or not (type(value) is str or 0 <= value < 1e9):
            kind = {str: "text in quotes", int: "a whole number from 0", float: "a number from 0"}
            raise ValueError(f"{key} must be {kind[SETTINGS[key][-1]]}")
    if table.get("provider") not in PROVIDERS:
        raise ValueError(f"each bundle needs a provider, one of: {', '.join(PROVIDERS)}")
    prices = Prices.given(table.pop("price_in", None), table.pop("price_out", None))
    name = table.pop("name", "")
    bundle = Bundle(**table)
    return name or str(bundle), bundle, prices


def _digest(*patterns: str) -> str:
    paths = sorted(path for pattern in patterns for path in files_matching(HERE, pattern))
    return hashlib.sha256(
        "\0".join(p.read_text(encoding="utf-8") for p in paths).encode()
    ).hexdigest()
