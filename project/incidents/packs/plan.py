"""What a benchmark will run. Its manifest is what makes two runs the same generation."""

import hashlib
import itertools
import subprocess
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from project.incidents.evaluation.layers import VERSIONS
from project.incidents.fallible import RATES
from project.incidents.fixtures import INCIDENT_IDS, Incident, from_table, load
from project.incidents.patterns import agent, evaluator_optimizer
from project.models.cost import Prices
from project.models.providers import PROVIDERS, recording_of
from project.models.seam import Bundle, Model, bundle_from
from project.support.tables import closed, described, require_valid
from project.support.textfiles import files_matching, parse_data

PACK_FORMAT = 1
HERE = Path(__file__).parents[1]
PROMPTS = ["runs.py", "tools.py", "fixtures.py", "stand_in.py", "fallible.py", "patterns/*.py"]
Json = dict[str, Any]
TEXT = described("text in quotes", type="string")
COUNT = described("a whole number from 0", type="integer", minimum=0, exclusiveMaximum=1e9)
NUMBER = described("a number from 0", type="number", minimum=0, exclusiveMaximum=1e9)
SETTINGS = {
    "provider": described(f"one of {', '.join(PROVIDERS)}", enum=PROVIDERS),
    **dict.fromkeys(["name", "model", "base_url", "cap_field", "reasoning_effort"], TEXT),
    "recording": TEXT,
    **dict.fromkeys(["max_output_tokens", "context_window", "retries", "seed"], COUNT),
    **dict.fromkeys(["temperature", "timeout", "price_in", "price_out", *RATES], NUMBER),
}
BUNDLE_FILE = closed(
    {
        "format": described("1, unless the file is for a newer North Quay Lab", const=1),
        "bundle": {"type": "array", "minItems": 1, "items": closed(SETTINGS, "provider")},
    },
    "bundle",
)


class NamedModel(NamedTuple):
    name: str
    model: Model
    prices: Prices | None = None

    def as_json(self) -> Json:
        prices = self.prices and asdict(self.prices)
        bundle = self.model.bundle
        return {"name": self.name, **asdict(bundle), "prices": prices, "notice": bundle.notice}


@dataclass
class Plan:
    models: list[NamedModel]
    patterns: list[str]
    incidents: list[Incident]
    repeat: int
    escalate: bool
    judge: NamedModel | None

    def cells(self) -> list[tuple[int, NamedModel, Incident, str]]:
        repeats = range(1, self.repeat + 1)
        return list(itertools.product(repeats, self.models, self.incidents, self.patterns))

    def manifest(self, version: str) -> Json:
        own = [incident for incident in self.incidents if incident.id not in INCIDENT_IDS]
        return {
            "format": PACK_FORMAT,
            "version": version,
            "bundles": [named.as_json() for named in self.models],
            "patterns": self.patterns,
            "incidents": [incident.id for incident in self.incidents],
            "own_incidents": {incident.id: asdict(incident) for incident in own},
            "repeat": self.repeat,
            "escalate": self.escalate,
            "judge": self.judge and self.judge.as_json(),
            "limits": {
                "agent_steps": agent.MAX_STEPS,
                "agent_tool_calls": agent.MAX_TOOL_CALLS,
                "revisions": evaluator_optimizer.MAX_REVISIONS,
            },
            "prompts_digest": _digest(*PROMPTS),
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


def provenance() -> Json:
    """When the work began, and the checkout's commit if this is one."""
    commit = None
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "--git-dir", str(HERE.parents[1] / ".git"), "rev-parse", "HEAD"]
        commit = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return {"commit": commit, "begun": datetime.now(UTC).isoformat(timespec="seconds")}


def parse_bundles(text: str, file: str) -> list[tuple[str, Bundle, Prices | None]]:
    try:
        document = parse_data(tomllib.loads, text)
        require_valid(BUNDLE_FILE, document)
        found = [_bundle(table) for table in document["bundle"]]
        if len({name for name, _, _ in found}) < len(found):
            raise ValueError("two bundles have the same name; give each its own `name`")
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    return found


def _bundle(table: Json) -> tuple[str, Bundle, Prices | None]:
    prices = Prices.given(table.get("price_in"), table.get("price_out"))
    counts = {key: int(table[key]) for key in table if SETTINGS[key] is COUNT}  # 600.0 is 600.
    bundle = bundle_from(table | counts)
    return table.get("name") or name_of(bundle), bundle, prices


def name_of(bundle: Bundle) -> str:
    recording = recording_of(bundle)
    return f"recorded/{Path(recording).name}" if recording else str(bundle)


def _digest(*patterns: str) -> str:
    paths = sorted(path for pattern in patterns for path in files_matching(HERE, pattern))
    texts = [path.read_text(encoding="utf-8") for path in paths]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
