"""A `prediction` exercise is compared with real runs. Feedback names only the first difference."""

import json
import re
from contextlib import suppress
from functools import cache
from itertools import zip_longest

from project.lab.checker.checking.oracles import ORACLES, Answer
from project.lab.checker.checking.printed import output_of, value_in, words_of
from project.lab.checker.exercises import (
    CannotCheck,
    Case,
    Exercise,
    Miss,
    Status,
    Unreadable,
    Verdict,
)
from project.lab.checker.inifile import Printed, Section, Value, parse, read_value, word
from project.lab.checker.intake.workbook import Submission


def check_prediction(exercise: Exercise, submission: Submission) -> Verdict:
    path, (own, misplaced) = exercise.path, _sections(exercise, submission)
    if not any(section.entries for section in own):
        message = f"Fill in its sections of {path}."
        message += "" if all(section.line for section in own) else " The init command adds them."
        return Verdict(exercise, Status.NOT_STARTED, message, doubt=misplaced)

    notes, unread, blanks, misses, wrong = [], [], [], [], {}
    for case, section in zip(exercise.cases, own, strict=True):
        real = real_answer(exercise, case)
        given, lines, unreadable = _read_section(section, real)
        unread += [f"{path} {error}." for error in unreadable]
        differing = [name for name in real if given.get(name) != real[name]]
        for name in filter(given.__contains__, differing):
            idea = _idea(exercise, case, name, given[name])
            misses.append(Miss(case.name, name, _spell(given[name]), _spell(real[name]), idea))
        if blank := [name for name in real if all(e.key != name for e in section.entries)]:
            blanks.append(f"[{case.name}] has no answer yet for {', '.join(blank)}.")

        if unreadable:
            notes.append(f"{path} {unreadable[0]}.")
        elif not section.line:
            notes.append(f"{path} has no [{case.name}] section. The init command adds it.")
        elif differing and (name := differing[0]) in given:
            wrong[case.name] = "\n".join(f"{k} = {_spell(given[k])}" for k in real if k in given)
            what = _first_difference(name, given[name], real[name])
            idea = _idea(exercise, case, name, given[name])
            notes.append(f"{path} line {lines[name]}, [{case.name}]: {what} differs. {idea}")
        elif differing:
            notes.append(f"{path}, [{case.name}]: {differing[0]} has no answer yet.")
    if not notes:
        agreeing = f"All {len(own)} cases agree" if len(own) > 1 else "It agrees"
        return Verdict(exercise, Status.PASSED, f"{agreeing} with the real code.")
    right, unread = len(own) - len(notes), [misplaced, *unread] if misplaced else unread
    return Verdict(
        exercise,
        Status.FAILED,
        f"{right} of {len(own)} cases agree.\n{misplaced or notes[0]}",
        score=(right, len(own)),
        doubt=unread[0] if unread else "",
        wrong=wrong,
        misses=misses,
        troubles=unread + blanks,
    )


def _sections(exercise: Exercise, submission: Submission) -> tuple[list[Section], str]:
    """Each case's section, from the latest attempt that fills it, and where a blank's may be."""
    own, misplaced = {word(case.name): Section(0) for case in exercise.cases}, ""
    for version in submission.versions(exercise.path):
        sections = parse(version.text(exercise.path))
        own |= {name: sections[name] for name in own if name in sections and not own[name].entries}
        if all(section.entries for section in own.values()):
            break
        misplaced = misplaced or _misplaced(exercise, version)
    return list(own.values()), misplaced


def _misplaced(exercise: Exercise, submission: Submission) -> str:
    """Where the answers to a case that is blank might be."""
    course, names = submission.course, ", ".join(f"[{case.name}]" for case in exercise.cases)
    cases = {word(case.name) for case in exercise.cases}
    known = {word(case.name) for e in course.known if e.path == exercise.path for case in e.cases}
    sections = parse(submission.text(exercise.path))
    for name, section in sections.items():
        for entry in section.entries:
            opening = f"_{entry.key or word(entry.text)}_"
            if entry.key not in exercise.fields and any(f"_{case}_" in opening for case in cases):
                return f"{exercise.path} line {entry.line}: write a case's name as in: {names}."
            # If the file names no case at all, any of its lines may be an answer.
            if name not in known and (entry.key in exercise.fields or known.isdisjoint(sections)):
                line = section.line or entry.line
                return f"{exercise.path} line {line}: name a case from: {names}."
    for path in {e.path for e in course.known if e.cases} - {exercise.path}:
        with suppress(Unreadable):
            elsewhere = parse(submission.text(path))
            if any(elsewhere[case].entries for case in cases & elsewhere.keys()):
                return f"Your answers may be in {path}, which is another module's."
    return ""


def real_answer(exercise: Exercise, case: Case) -> Answer:
    return _from_the_oracle(exercise, case) if exercise.oracle else _as_printed(exercise, case)


def _from_the_oracle(exercise: Exercise, case: Case) -> Answer:
    try:
        answer = _run_oracle(exercise.oracle, json.dumps(case.given))
    except Exception as error:
        cause = f"the oracle {exercise.oracle} raised {error!r}"
        raise CannotCheck(f"cases {case.name!r}: given cannot be run, since {cause}") from None
    for name in exercise.fields.keys() - answer.keys():
        raise CannotCheck(f"fields has {name}, but {exercise.oracle} gives {', '.join(answer)}")
    return {name: _as_typed(answer[name]) for name in exercise.fields}


@cache  # once, however large the class
def _run_oracle(oracle: str, given: str) -> Answer:
    return ORACLES[oracle](**json.loads(given))


def _as_typed(value: Value) -> Value:
    """In the one spelling that a learner's answer is read into."""
    if isinstance(value, list):
        return [word(step) for step in value]
    return word(value) if isinstance(value, str) else value


def _as_printed(exercise: Exercise, case: Case) -> Answer:
    try:
        output, trouble = output_of(words_of(case.command), exercise.folder)
        if trouble:
            raise ValueError(trouble)
        return {name: value_in(output, name, field) for name, field in exercise.fields.items()}
    except re.error as error:
        raise CannotCheck(f"pattern {error.pattern!r} is no regular expression: {error}") from None
    except (ValueError, OSError) as error:
        raise CannotCheck(f"cases {case.name!r}: command {error}") from None


def _spell(value: Value) -> str:
    if isinstance(value, list):
        return " -> ".join(value).upper()
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).lower()


def _read_section(section: Section, real: Answer) -> tuple[Answer, dict[str, int], list[str]]:
    """The answers, their lines, and why any other line cannot be read."""
    given: Answer = {}
    lines: dict[str, int] = {}
    unreadable, doubtful = [], set()
    for line, key, text, whole in section.entries:
        try:
            if key not in real:
                raise ValueError(f"expected 'name = value', with a name from: {', '.join(real)}")
            is_exact = Printed.of(whole) == real[key]
            value = real[key] if is_exact else read_value(text, like=real[key])
            if given.setdefault(key, value) != value:
                raise ValueError(f"{key} has another answer on line {lines[key]}; keep one")
            lines[key] = line
        except ValueError as error:
            unreadable.append(f"line {line}: {error}")
            doubtful.add(key)
    return {key: given[key] for key in given if key not in doubtful}, lines, unreadable


def _idea(exercise: Exercise, case: Case, name: str, given: Value) -> str:
    """The most specific idea on offer for this wrong answer."""
    field, wrong = exercise.fields[name], word(_spell(given))
    if field["choices"] and wrong not in map(word, field["choices"]):
        return f"{name} must be one of: {', '.join(field['choices'])}."
    key = f"{name}={wrong if isinstance(given, Printed) else given}"
    return case.ideas.get(key) or case.ideas.get(name) or str(field["idea"])


def _first_difference(name: str, given: Value, real: Value) -> str:
    if isinstance(given, list) and isinstance(real, list):
        steps = enumerate(zip_longest(given, real), start=1)
        return f"step {next(number for number, (a, b) in steps if a != b)} of {name}"
    return name
