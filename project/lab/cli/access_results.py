"""Saved results of the cases, and when two of them may be compared."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from project.access.cases.frozen import CASES, CHECKSUM
from project.access.contracts import schemas
from project.access.receipts import Json
from project.lab.places import PACKAGE
from project.lab.views.console import Refused
from project.models.seam import Bundle, bundle_from
from project.support.textfiles import files_matching, parse_data
from project.support.writing import put_all

RESULTS_FORMAT = 1
# What can change a result besides the bundle. A file belongs to the first part that matches it,
# and the last patterns take all the rest, so that no change goes without a name.
PARTS = {
    "tools": ["access/tools.py"],
    "prompts": ["access/prompts.py"],
    "runners": ["access/agent.py", "access/baseline.py", "access/own_runner.py"],
    "model": ["access/offline/stand_in.py", "access/injection/obedient.py", "models/offline.py"],
    "fixtures": ["access/data/world.toml", "access/cases/frozen.py"],
    "guards": [
        "access/*.py",
        "access/data/*",
        "access/offline/*",
        "models/schemas.py",
        "models/keywords.py",
        "models/cost.py",
        "support/database.py",
    ],
    "adapters": ["models/*.py"],
}


def summary(rows: list[Json], bundle: Bundle, repeat: int, own_runner: str | None = None) -> Json:
    parts = part_digests()
    if own_runner:
        parts["runners"] = hashlib.sha256(Path(own_runner).read_bytes()).hexdigest()
    code = (PACKAGE / "access/tools.py").read_text(encoding="utf-8")
    return {
        "format": RESULTS_FORMAT,
        "notice": bundle.notice,
        "bundle": asdict(bundle),
        "tools_digest": hashlib.sha256((json.dumps(schemas()) + code).encode()).hexdigest(),
        "parts": parts,
        "cases_checksum": CHECKSUM,
        "repeat": repeat,
        "passed_every_time": sum(row["passed"] for row in rows),
        "cases": [{key: row[key] for key in row if key != "trials"} for row in rows],
    }


def part_digests() -> dict[str, str]:
    digests, taken = {}, set[Path]()
    for part, patterns in PARTS.items():
        matching = {file for pattern in patterns for file in files_matching(PACKAGE, pattern)}
        files = sorted(matching - taken)
        taken.update(files)
        text = "\0".join(file.read_text(encoding="utf-8") for file in files if file.is_file())
        digests[part] = hashlib.sha256(text.encode()).hexdigest()
    return digests


def save_results(folder: Path, rows: list[Json], results: Json) -> None:
    def evidence(key: str) -> list[Json]:
        return [
            {"case": row["id"], "runner": t["runner"], key: t[key]}
            | {f"control_{key}": t["control"] and t["control"][key]}
            for row in rows
            for t in row["trials"]
        ]

    files = {"schemas": schemas(), "receipts": evidence("receipt")}
    files |= {"final_state": evidence("final_state"), "results": results}
    saved = {folder / "cases.toml": CASES.read_bytes()}
    for name, content in files.items():
        saved[folder / f"{name}.json"] = json.dumps(content, indent=1).encode()
    put_all(saved)


def parse_results(text: str, name: str) -> Json:
    try:
        results = parse_data(json.loads, text)
        if results["format"] > RESULTS_FORMAT:
            raise ValueError(f"it is in format {results['format']}, which needs a newer release")
        kept = {key: results[key] for key in ("bundle", "tools_digest", "cases_checksum", "repeat")}
        kept["bundle"] = asdict(bundle_from(kept["bundle"]))
        kept["parts"] = dict(results.get("parts", {}))  # The first release did not record these.
        return {**kept, "passed": {row["id"]: row["passed"] for row in results["cases"]}}
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{name} cannot be read as saved case results: {error}") from None


def compare(old: Json, new: Json) -> Json:
    """Refused if a difference between the two could not be put down to one cause."""
    if any(old[key] != new[key] for key in ("cases_checksum", "repeat")):
        raise Refused("the two results are of different cases, or different numbers of repeats")
    before, after = old["parts"], new["parts"]
    differs = {part for part in before.keys() & after.keys() if before[part] != after[part]}
    if old["tools_digest"] != new["tools_digest"]:
        differs.add("tools")
    if old["bundle"] != new["bundle"]:
        differs.add("model")
    if len(differs) > 1:
        *others, last = [f"the {part}" for part in PARTS if part in differs]
        which = f"{'both ' if len(differs) == 2 else ''}{', '.join(others)} and {last}"
        raise Refused(f"{which} differ, so the cause could not be told")
    changed = [
        {"id": case, "before": passed, "after": new["passed"].get(case)}
        for case, passed in old["passed"].items()
        if new["passed"].get(case) != passed
    ]
    unrecorded = [
        part for part in PARTS if part not in {"tools", "model", *(before.keys() & after)}
    ]
    return {"differs": next(iter(differs), None), "changed": changed, "unrecorded": unrecorded}
