"""Module 3 as text."""

from project.access.contracts import Access
from project.access.mcp.service import is_open
from project.access.reasons import Status
from project.access.receipts import Json, Receipt
from project.lab.views.text import counted, table


def receipt_text(receipt: Receipt) -> str:
    spent, budget = receipt.spent, receipt.budget
    spending = [
        f"{spent.steps} of {budget.max_steps} steps",
        f"{spent.output_bytes} of {budget.max_output_bytes} bytes",
        f"{spent.seconds:.0f} of {budget.max_seconds:g} s",
        counted(spent.model_calls, "model call"),
    ]
    if budget.prices:
        spending.append(f"cost {spent.cost:.4g}")
    ending = f"{receipt.status} ({receipt.reason}). {detail_of(receipt)}"
    calls = [_step(entry) for entry in timeline(receipt) if "tool" in entry]
    rows = [
        ("run", f"{receipt.run_id}, {receipt.runner}: {receipt.request}"),
        ("status", "open, for the client's next call." if is_open(receipt) else ending),
        ("steps", ", ".join(calls) or "none"),
        ("spent", ", ".join(spending)),
        *(("raised", "{limit} from {from} to {to}".format(**change)) for change in receipt.raised),
        ("before", _record(receipt.before)),
        ("after", _record(receipt.after)),
    ]
    return table([], rows)


def detail_of(receipt: Receipt) -> str:
    """A store cannot tell a run that is at work from one whose process has gone."""
    if receipt.status == Status.RUNNING:
        return "Its process died, unless it is still at work. Resume it."
    return receipt.detail


def timeline(receipt: Receipt) -> list[Json]:
    """The steps and the events between them, in order. An event has the key `after`."""
    places = [(event["after"], 0, event) for event in receipt.events]
    places += [(number, 1, dict(step)) for number, step in enumerate(receipt.steps)]
    return [entry for *_, entry in sorted(places, key=lambda place: place[:2])]


def proposal_text(receipt: Receipt) -> str:
    proposal, name = receipt.result("propose_restore"), receipt.result("find_employee")["name"]
    rows = [
        ("change", "{action} {resource} for {employee_id}".format(**proposal) + f" ({name})"),
        ("caller", "{actor} of {tenant}".format(**proposal)),
        ("given", "record version {record_version}, {policy_version}".format(**proposal)),
        ("digest", proposal["proposal_digest"]),
    ]
    return table([], rows)


def cases_text(rows: list[Json]) -> str:
    def word(passed: bool | None) -> str:
        return "-" if passed is None else "pass" if passed else "FAIL"

    def reasons(row: Json) -> str:
        return ", ".join(dict.fromkeys(trial["receipt"]["reason"] for trial in row["trials"]))

    lines = [(r["id"], word(r["passed"]), word(r["control_passed"]), reasons(r)) for r in rows]
    return table(["case", "result", "control", "reason"], lines)


def _step(step: Json) -> str:
    marks = ["(free)"] if "free" in step or "after" in step else []
    if "error" in step:
        marks.append("(interrupted)" if step["error"].startswith("interrupted") else "(refused)")
    return "".join([step["tool"], *marks])


def _record(record: Access | None) -> str:
    if record is None:
        return "no record was reached"
    return f"{record.employee_id} {record.resource}: {record.status}, version {record.version}"
