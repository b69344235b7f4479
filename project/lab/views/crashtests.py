"""A crashtest's report: as text, JSON, JUnit XML and a page."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from project.lab.crashtest.run import Report, in_words
from project.lab.crashtest.verdicts import Status, status_of
from project.lab.faults.play import Played
from project.lab.faults.schedules import Json
from project.lab.views.console import printable
from project.lab.views.page import tag
from project.lab.views.sequence import judge_page, story_section, verdict_table
from project.lab.views.stories import account
from project.lab.views.text import counted, paragraph, table

MEANINGS = {
    Status.TWICE: "made more than a clean run",
    Status.LOST: "made less, and did not say so",
    Status.GAVE_UP: "made less, and said so by its exit code, so a person must finish the job",
    Status.NOT_REACHED: "never came to its fault, so it shows nothing",
    Status.PASSED: "made the same",
}
NO_PROOF = "Nothing was made twice or lost in these schedules. They are a sample, and no proof."


def summary(report: Report) -> str:
    lines = [f"{status:12}{name} {outcome}" for name, status, outcome in _worth_a_line(report)]
    totals = f"{counted(len(report.played), 'schedule')}:\n{table([], _totals(report))}"
    parts = ["\n".join(lines), totals, *map(paragraph, _notes(report))]
    return "\n\n".join(filter(None, parts))


def as_json(report: Report) -> Json:
    schedules = [
        {"name": p.schedule.name, "status": status_of(p), "effects": p.state["effects"]}
        for p in report.played
    ]
    status = "failed" if report.failures else "passed"
    return {"status": status, "clean": report.clean, "schedules": schedules}


def as_junit(report: Report, commands: dict[str, str]) -> bytes:
    statuses = list(map(status_of, report.played))
    suite = Element("testsuite", name="quay crashtest", tests=str(len(statuses)), errors="0")
    suite.set("failures", str(len(report.failures)))
    suite.set("skipped", str(statuses.count(Status.NOT_REACHED)))
    for played, status in zip(report.played, statuses, strict=True):
        name, said = played.schedule.name, printable(f"{status} {_outcome(played)}")
        case = SubElement(suite, "testcase", classname="crashtest", name=printable(name))
        if played.breach:
            told = report.story if report.story and report.story.schedule.name == name else played
            failure = SubElement(case, "failure", type=str(status), message=said)
            failure.text = printable(f"{account(told)}\n\nReplay it: {commands[name]}")
        elif status is Status.NOT_REACHED:
            SubElement(case, "skipped", message=f"{status}: the fault never fired")
        else:
            SubElement(case, "system-out").text = said
    indent(suite)
    return bytes(tostring(suite, "utf-8", xml_declaration=True))


def as_page(report: Report, file: str, commands: dict[str, str]) -> bytes:
    told = report.story or max(report.played, key=lambda played: len(played.history))
    name = told.schedule.name
    caption = f"{'The shortest failure' if told.breach else 'One schedule'}, {name}."
    parts = [
        verdict_table(["schedules", "status", "meaning"], _totals(report)),
        story_section(told, caption, commands.get(name)),
    ]
    if rows := _worth_a_line(report):
        heading = tag("h2", "Every schedule that needs a look")
        parts += [heading, verdict_table(["schedule", "status", "effects"], rows)]
    about = " ".join([f"The effects of a clean run: {in_words(report.clean)}.", *_notes(report)])
    return judge_page(f"Crashtest of {file}", about, *parts)


def _totals(report: Report) -> list[tuple[str, str, str]]:
    totals = Counter(map(status_of, report.played))
    return [(str(totals[status]), status, MEANINGS[status]) for status in Status if totals[status]]


def _worth_a_line(report: Report) -> list[tuple[str, str, str]]:
    """The worst first."""
    return [
        (played.schedule.name, status, _outcome(played))
        for status in Status
        for played in report.played
        if status_of(played) is status and (status is not Status.PASSED or played.state["note"])
    ]


def _notes(report: Report) -> list[str]:
    notes = [f"Note: {remark}." for remark in report.remarks]
    return notes if report.failures else [*notes, NO_PROOF]


def _outcome(played: Played) -> str:
    return f"({in_words(played.state['effects'])}) {played.state['note']}".rstrip()
