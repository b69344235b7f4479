"""Module 3 as text."""

from project.access.contracts import Access
from project.access.mcp.service import is_open
from project.access.receipts import Json, Receipt, Step
from project.views.text import counted, table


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
    ending = f"{receipt.status} ({receipt.reason}). {receipt.detail}"
    rows = [
        ("run", f"{receipt.run_id}, {receipt.runner}: {receipt.request}"),
        ("status", "open, for the client's next call." if is_open(receipt) else ending),
        ("steps", ", ".join(map(_step, receipt.steps)) or "none"),
        ("spent", ", ".join(spending)),
        *(("raised", "{limit} from {from} to {to}".format(**change)) for change in receipt.raised),
        ("before", _record(receipt.before)),
        ("after", _record(receipt.after)),
    ]
    return table([], rows)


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


def _step(step: Step) -> str:
    marks = ["(free)"] if "free" in step else []
    if "error" in step:
        marks.append("(interrupted)" if step["error"].startswith("interrupted") else "(refused)")
    return "".join([step["tool"], *marks])


def _record(record: Access | None) -> str:
    if record is None:
        return "no record was reached"
    return f"{record.employee_id} {record.resource}: {record.status}, version {record.version}"
