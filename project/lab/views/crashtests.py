"""A crashtest's report: as text, JSON, JUnit XML and a page."""

import re
from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from project.lab.crashtest.clean import in_words
from project.lab.crashtest.faults import ASKED_AGAIN, TORN
from project.lab.crashtest.run import Tester
from project.lab.crashtest.verdicts import Status, status_of
from project.lab.faults.launch import CAN_TEAR
from project.lab.faults.schedules import Json
from project.lab.faults.search import NO_TEARS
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
JSON_KEYS = ("status", "effects", "detail")
NO_PROOF = "these schedules are a sample, and no proof"
NOT_TORN = "torn writes were not tried; they need tear = true, and can spoil any file of yours"


def verdict(tester: Tester) -> str:
    """The first line."""
    totals, schedules = _counts(tester), counted(len(tester.played), "schedule")
    gave_up = totals[Status.GAVE_UP]
    if tester.failures:
        others = f", and {gave_up} more gave up" if gave_up and not tester.test.is_strict else ""
        return f"Failed: {len(tester.failures)} of {schedules} failed{others}."
    if gave_up:
        return f"Passed, but {gave_up} of {schedules} gave up with work undone (see --strict)."
    return f"Passed: {totals[Status.PASSED]} of {schedules} made what a clean run makes."


def summary(tester: Tester) -> str:
    parts = [f"{verdict(tester)}\n{table([], _totals(tester))}"]
    for (status, detail), names in _worth_a_look(tester).items():
        parts.append("\n  ".join([paragraph(f"{status}: {detail}"), *names]))
    notes = [paragraph(f"- {note}", hanging=2) for note in _notes(tester)]
    return "\n\n".join([*parts, "\n".join(notes)])


def as_json(tester: Tester) -> Json:
    schedules = [
        {"name": played.schedule.name, **{key: played.state[key] for key in JSON_KEYS}}
        for played in tester.played
    ]
    return {
        "status": "failed" if tester.failures else "passed",
        "clean": tester.baseline.counts(),
        "fields": {effect: usual.fields for effect, usual in tester.baseline.effects.items()},
        "model_varied": tester.baseline.is_varied,
        "notes": _notes(tester),
        "schedules": schedules,
    }


def as_junit(tester: Tester, commands: dict[str, str]) -> bytes:
    suite = Element("testsuite", name="quay crashtest", tests=str(len(tester.played)), errors="0")
    for played in tester.played:
        name, status = played.schedule.name, status_of(played)
        said = _for_xml(f"{status} ({in_words(played.state['effects'])}) {played.state['detail']}")
        case = SubElement(suite, "testcase", classname="crashtest", name=_for_xml(name))
        case.set("time", f"{played.seconds:.3f}")
        if played.breach:
            told = tester.story if tester.story and tester.story.schedule.name == name else played
            failure = SubElement(case, "failure", type=str(status), message=said)
            failure.text = _for_xml(f"{account(told)}\n\nReplay it: {commands[name]}")
        elif status is Status.PASSED:
            SubElement(case, "system-out").text = said
        else:
            SubElement(case, "skipped", message=said)
    suite.set("failures", str(len(tester.failures)))
    suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    suite.set("time", f"{sum(played.seconds for played in tester.played):.3f}")
    SubElement(suite, "system-out").text = _for_xml("\n".join([verdict(tester), *_notes(tester)]))
    indent(suite)
    return bytes(tostring(suite, "utf-8", xml_declaration=True))


def as_page(tester: Tester, file: str, commands: dict[str, str]) -> bytes:
    told = tester.story or max(tester.played, key=lambda played: len(played.history))
    name = told.schedule.name
    which = "The shortest failure" if name in commands else "One schedule"
    story = story_section(told, which, name, commands.get(name))
    overview = [
        tag("h2", "All the schedules"),
        verdict_table(["schedules", "status", "meaning"], _totals(tester)),
        [
            [
                tag("p", pill(status), " ", detail),
                tag("ul", [tag("li", tag("code", n)) for n in names]),
            ]
            for (status, detail), names in _worth_a_look(tester).items()
        ],
        tag("h2", "What was tried"),
        tag("ul", [tag("li", note) for note in _notes(tester)]),
    ]
    parts = [story, overview] if tester.failures else [overview, story]
    return judge_page(f"Crashtest of {file}", verdict(tester), *parts)


def _counts(tester: Tester) -> Counter[Status]:
    return Counter(map(status_of, tester.played))


def _totals(tester: Tester) -> list[tuple[str, str, str]]:
    totals = _counts(tester)
    return [(str(totals[status]), status, MEANINGS[status]) for status in Status if totals[status]]


def _worth_a_look(tester: Tester) -> dict[tuple[Status, str], list[str]]:
    """The names of the schedules that did not pass, by how they ended. The worst are first."""
    names = defaultdict(list)
    for played in sorted(tester.played, key=lambda played: list(Status).index(status_of(played))):
        if status_of(played) is not Status.PASSED:
            names[status_of(played), played.state["detail"]].append(played.schedule.name)
    return names


def _notes(tester: Tester) -> list[str]:
    """What the statuses alone would hide."""
    test, baseline = tester.test, tester.baseline
    notes = [f"a clean run makes: {in_words(baseline.counts())}"]
    for name, usual in baseline.effects.items():
        fields = ", ".join(f"column {f}" if f.isdigit() else f for f in usual.fields)
        how = f"compared on {fields}" if fields else "only counted, as no field can be compared"
        notes.append(f"the rows of {name} were {how}")
        if test.effects[name].is_the_agents_own:
            notes.append(f"{name} is in the state folder, so no fault struck as it was made")
    if baseline.is_varied:
        notes.append("the model was varied, in every delivery after the first")
    elif ASKED_AGAIN in test.skip:
        notes.append(f"no model was varied, because {ASKED_AGAIN} is skipped")
    else:
        notes.append("no model was varied, because the lab relayed no model's tool call")
    if TORN in test.skip:
        notes.append(NOT_TORN if CAN_TEAR else NO_TEARS)
    notes += [*tester.remarks, *([] if tester.failures else [NO_PROOF])]
    return [f"{note[0].upper()}{note[1:]}." for note in notes]


def _for_xml(text: str) -> str:
    """XML cannot hold a control character, half a surrogate pair, or these two."""
    return re.sub("[\ufffe\uffff]", "?", printable(text))
