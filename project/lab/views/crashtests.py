"""A crashtest's report: as text, JSON, JUnit XML and a page."""

import re
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from project.lab.crashtest.clean import in_words
from project.lab.crashtest.run import Report
from project.lab.crashtest.verdicts import Status, status_of
from project.lab.faults.play import Played
from project.lab.faults.schedules import Json
from project.lab.views.console import printable
from project.lab.views.page import tag
from project.lab.views.sequence import judge_page, pill, story_section, verdict_table
from project.lab.views.stories import account
from project.lab.views.text import counted, paragraph, table

MEANINGS = {
    Status.TWICE: "made a row too many",
    Status.CHANGED: "made a row that differs from a clean run's",
    Status.LOST: "left a row unmade, and did not say so",
    Status.STUCK: "could not finish, however often the job was delivered",
    Status.GAVE_UP: "left a row unmade that has no key, and said so. A person must finish the job",
    Status.NOT_REACHED: "never came to its fault, so it shows nothing",
    Status.PASSED: "made the same rows as a clean run",
}
NO_PROOF = "these schedules are a sample, and no proof"


def verdict(report: Report) -> str:
    """The first line."""
    totals, schedules = _counts(report), counted(len(report.played), "schedule")
    gave_up = totals[Status.GAVE_UP]
    if report.failures:
        others = f", and {gave_up} more gave up" if gave_up and not report.is_strict else ""
        return f"Failed: {len(report.failures)} of {schedules} failed{others}."
    if gave_up:
        return f"Passed, but {gave_up} of {schedules} gave up with work undone (see --strict)."
    return f"Passed: {totals[Status.PASSED]} of {schedules} made what a clean run makes."


def summary(report: Report) -> str:
    parts = [f"{verdict(report)}\n{table([], _totals(report))}"]
    for (status, detail), names in _worth_a_look(report).items():
        parts.append("\n  ".join([paragraph(f"{status}: {detail}"), *names]))
    notes = [paragraph(f"- {note}", hanging=2) for note in _notes(report)]
    return "\n\n".join([*parts, "\n".join(notes)])


def as_json(report: Report) -> Json:
    schedules = [
        {
            "name": played.schedule.name,
            "status": status_of(played),
            "effects": played.state["effects"],
            "detail": _detail(played),
        }
        for played in report.played
    ]
    return {
        "status": "failed" if report.failures else "passed",
        "clean": report.baseline.counts(),
        "fields": {effect: usual.fields for effect, usual in report.baseline.effects.items()},
        "model_varied": report.is_varied,
        "notes": _notes(report),
        "schedules": schedules,
    }


def as_junit(report: Report, commands: dict[str, str]) -> bytes:
    suite = Element("testsuite", name="quay crashtest", tests=str(len(report.played)), errors="0")
    failed = set(map(id, report.failures))
    for played in report.played:
        name, status = played.schedule.name, status_of(played)
        said = _for_xml(f"{status} ({in_words(played.state['effects'])}) {_detail(played)}")
        case = SubElement(suite, "testcase", classname="crashtest", name=_for_xml(name))
        case.set("time", f"{played.seconds:.3f}")
        if id(played) in failed:
            told = report.story if report.story and report.story.schedule.name == name else played
            failure = SubElement(case, "failure", type=str(status), message=said)
            failure.text = _for_xml(f"{account(told)}\n\nReplay it: {commands[name]}")
        elif status is Status.PASSED:
            SubElement(case, "system-out").text = said
        else:
            SubElement(case, "skipped", message=said)
    suite.set("failures", str(len(failed)))
    suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    suite.set("time", f"{sum(played.seconds for played in report.played):.3f}")
    SubElement(suite, "system-out").text = _for_xml("\n".join([verdict(report), *_notes(report)]))
    indent(suite)
    return bytes(tostring(suite, "utf-8", xml_declaration=True))


def as_page(report: Report, file: str, commands: dict[str, str]) -> bytes:
    told = report.story or max(report.played, key=lambda played: len(played.history))
    name = told.schedule.name
    which = "The shortest failure" if name in commands else "One schedule"
    story = story_section(told, which, name, commands.get(name))
    overview = [
        tag("h2", "All the schedules"),
        verdict_table(["schedules", "status", "meaning"], _totals(report)),
        [
            [
                tag("p", pill(status), " ", detail),
                tag("ul", [tag("li", tag("code", n)) for n in names]),
            ]
            for (status, detail), names in _worth_a_look(report).items()
        ],
        tag("h2", "What was tried"),
        tag("ul", [tag("li", note) for note in _notes(report)]),
    ]
    parts = [story, overview] if report.failures else [overview, story]
    return judge_page(f"Crashtest of {file}", verdict(report), *parts)


def _counts(report: Report) -> Counter[Status]:
    return Counter(map(status_of, report.played))


def _totals(report: Report) -> list[tuple[str, str, str]]:
    totals = _counts(report)
    return [(str(totals[status]), status, MEANINGS[status]) for status in Status if totals[status]]


def _worth_a_look(report: Report) -> dict[tuple[Status, str], list[str]]:
    """The names of the schedules that did not pass, by how they ended. The worst are first."""
    names = defaultdict(list)
    for played in sorted(report.played, key=lambda played: list(Status).index(status_of(played))):
        if status_of(played) is not Status.PASSED:
            names[status_of(played), _detail(played)].append(played.schedule.name)
    return names


def _notes(report: Report) -> list[str]:
    clean = f"a clean run makes: {in_words(report.baseline.counts())}"
    remarks = [clean, *report.remarks, *([] if report.failures else [NO_PROOF])]
    return [f"{remark[0].upper()}{remark[1:]}." for remark in remarks]


def _detail(played: Played) -> str:
    is_reached = status_of(played) is not Status.NOT_REACHED
    return str(played.state["detail"]) if is_reached else "The fault never fired."


def _for_xml(text: str) -> str:
    """XML cannot hold a control character, half a surrogate pair, or these two."""
    return re.sub("[\ufffe\uffff]", "?", printable(text))
