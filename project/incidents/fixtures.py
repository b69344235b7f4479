"""Four fictional incidents, and the only text of them that a model is ever shown."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
INCIDENT_IDS = sorted(path.stem for path in DATA.glob("INC-*.toml"))
Record = dict[str, Any]


@dataclass(frozen=True)
class Cause:
    """Something that an answer might blame."""

    name: str
    words: tuple[str, ...]  # It is named by any word that begins with one of these.
    supported: bool = False  # The evidence points to it.


@dataclass(frozen=True)
class Incident:
    id: str
    stance: str  # correlation_only, confirmed_cause or inconclusive; never put in a prompt
    service: str
    alert: str
    metrics: list[Record] = field(default_factory=list)
    deployments: list[Record] = field(default_factory=list)
    dependencies: list[Record] = field(default_factory=list)
    runbook: list[Record] = field(default_factory=list)
    previous: list[Record] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)  # never in a prompt
    key_evidence: list[list[str]] = field(default_factory=list)  # each fact, as text that shows it
    suspects: str = ""  # In place of `causes`, a stored file may have a pattern for the right one.

    def causes_in(self, text: str) -> list[Cause]:
        """The candidates that this lower-case text names."""
        if not self.causes and self.suspects and re.search(rf"\b(?:{self.suspects})", text):
            return [Cause("its suspect", (), supported=True)]
        return [cause for cause in self.causes if _any_of(cause.words).search(text)]

    def key_evidence_in(self, text: str) -> float | None:
        lower = text.lower()
        shown = [all(piece.lower() in lower for piece in fact) for fact in self.key_evidence]
        return sum(shown) / len(shown) if shown else None

    @property
    def brief(self) -> str:
        return f"Incident {self.id} (fictional), service {self.service}. {self.alert}"

    def sections(self) -> dict[str, list[str]]:
        """The evidence as lines of text, by topic."""
        deployed = "{service} {version} was deployed at {time} ({change}). "
        return {
            "metrics": [_series(metric) for metric in self.metrics],
            "deployments": [_noted(deployed, record) for record in self.deployments],
            "dependencies": [
                _noted("{name} ({kind}) was {status}. ", d) for d in self.dependencies
            ],
            "runbook": ["Runbook, {title}: {text}".format(**entry) for entry in self.runbook],
            "previous incidents": [
                "Earlier incident {id}: {summary} Its cause was {cause}.".format(**record)
                for record in self.previous
            ],
        }

    def lines(self) -> list[str]:
        return [*(line for lines in self.sections().values() for line in lines), self.brief]

    def events(self) -> list[str]:
        """The lines that tell of something that could be a cause."""
        sections = self.sections()
        return sections["deployments"] + sections["dependencies"]

    def evidence(self, *topics: str) -> str:
        """The named topics, or all of them."""
        sections = self.sections()
        return "\n\n".join(
            f"{topic.capitalize()}:\n{bullets(sections[topic]) or 'None recorded.'}"
            for topic in topics or sections
        )

    def search_runbook(self, query: str) -> list[str]:
        """The two entries that share most words with the query."""
        scored = [(len(stems(query) & stems(line)), line) for line in self.sections()["runbook"]]
        return [line for score, line in sorted(scored, key=lambda s: -s[0])[:2] if score]


@cache
def load(incident_id: str) -> Incident:
    name = incident_id.strip().upper()
    if name not in INCIDENT_IDS:
        raise ValueError(f"there is no incident {incident_id!r}; try {', '.join(INCIDENT_IDS)}")
    return from_table(name, tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8")))


def from_table(name: str, table: Record) -> Incident:
    causes = [
        Cause(cause["name"], tuple(map(str.lower, cause["words"])), cause.get("supported", False))
        for cause in table.get("causes", [])
    ]
    given = {key: value for key, value in table.items() if key != "format"}
    return Incident(**{**given, "id": name, "causes": causes})


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])


def stems(text: str) -> set[str]:
    """The words that carry meaning, cut short so that "deployed" meets "deployment"."""
    words = set(re.findall("[a-z]{3,}", text.lower())) - FILLER
    return {word.removesuffix("s")[:5] for word in words}


FILLER = {
    *("the", "and", "for", "was", "were", "with", "that", "this", "from", "has", "had", "have"),
    *("its", "are", "but", "also", "then", "than", "which", "while", "there", "been", "about"),
    *("runbook", "utc", "incident"),
}


@cache
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    """With a space after it, "cert " is a whole word, and is not found in "certainly"."""
    each = [re.escape(word.rstrip()) + (r"s?\b" if word.endswith(" ") else "") for word in words]
    return re.compile(rf"\b(?:{'|'.join(each)})")


def _series(metric: Record) -> str:
    unit = metric["unit"] if metric["unit"] == "%" else f" {metric['unit']}"
    points = ", ".join(f"{value}{unit} at {time}" for time, value in metric["points"].items())
    return f"{metric['service']} {metric['name']}: {points}"


def _noted(template: str, record: Record) -> str:
    return (template.format(**record) + str(record.get("notes", ""))).strip()
