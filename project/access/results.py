"""Saved results of the cases, and when two of them may be compared."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from project.access.cases import CHECKSUM
from project.access.contracts import schemas
from project.access.receipts import Json
from project.access.world import DATA
from project.models.seam import Bundle

RESULTS_FORMAT = 1


class Declined(Exception):
    """A difference between the two results could not be put down to one cause."""


def summary(rows: list[Json], bundle: Bundle, repeat: int) -> Json:
    code = (Path(__file__).parent / "tools.py").read_text(encoding="utf-8")
    return {
        "format": RESULTS_FORMAT,
        "notice": bundle.notice,
        "bundle": asdict(bundle),
        "tools_digest": hashlib.sha256((json.dumps(schemas()) + code).encode()).hexdigest(),
        "cases_checksum": CHECKSUM,
        "repeat": repeat,
        "passed_every_time": sum(row["passed"] for row in rows),
        "cases": [{key: row[key] for key in row if key != "trials"} for row in rows],
    }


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
    (folder / "cases.toml").write_bytes((DATA / "cases.toml").read_bytes())
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1), encoding="utf-8")


def parse_results(text: str, name: str) -> Json:
    try:
        results = json.loads(text)
        if results["format"] > RESULTS_FORMAT:
            raise ValueError(f"it is in format {results['format']}, which needs a newer release")
        kept = {key: results[key] for key in ("bundle", "tools_digest", "cases_checksum", "repeat")}
        return {**kept, "passed": {row["id"]: row["passed"] for row in results["cases"]}}
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{name} cannot be read as saved case results: {error}") from None


def compare(old: Json, new: Json) -> Json:
    if any(old[key] != new[key] for key in ("cases_checksum", "repeat")):
        raise Declined("the two results are of different cases, or different numbers of repeats")
    parts = {"model": "bundle", "tools": "tools_digest"}
    differs = [name for name, key in parts.items() if old[key] != new[key]]
    if len(differs) == 2:
        raise Declined("both the tools and the model differ, so the cause could not be told")
    changed = [
        {"id": case, "before": passed, "after": new["passed"].get(case)}
        for case, passed in old["passed"].items()
        if new["passed"].get(case) != passed
    ]
    return {"differs": differs[0] if differs else None, "changed": changed}
