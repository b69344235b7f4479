"""Compare predictions with real runs. Feedback names the first difference and no more."""

import json
from functools import cache
from itertools import zip_longest

from project.lab.checker.checking.oracles import ORACLES, Answer
from project.lab.checker.checking.printed import output_of, value_in, words_of
from project.lab.checker.exercises import (
    Case,
    Course,
    Exercise,
    Miss,
    Status,
    Verdict,
    require_known_format,
)
from project.lab.checker.inifile import Printed, Section, Value, parse, read_value, word
from project.lab.checker.intake.workbook import Submission


class CannotKnow(Exception):
    """The right answer cannot be had, which is no learner's fault."""


def check_prediction(exercise: Exercise, submission: Submission) -> Verdict:
    text = submission.text(exercise.path)
    require_known_format(text, exercise.path)
    sections = parse(text)
    mine = [sections.get(word(case.name), Section(0)) for case in exercise.cases]
    if not all(section.entries for section in mine):
        _refuse_misnamed_sections(exercise, sections, submission.course)
    if not any(section.entries for section in mine):
        return Verdict(exercise, Status.NOT_STARTED, f"Fill in its sections of {exercise.path}.")

    notes, troubles, misses, wrong = [], [], [], {}
    for case, section in zip(exercise.cases, mine, strict=True):
        real = real_answer(exercise, case)
        given, lines, unreadable = _read_section(section, real)
        troubles += [f"{exercise.path} {error}." for error in unreadable]
        misses += [
            Miss(
                case.name,
                key,
                _spell(given[key]),
                _spell(real[key]),
                _idea(exercise, case, key, given[key]),
            )
            for key in real
            if key in given and given[key] != _plain(real[key])
        ]
        written = {entry.key for entry in section.entries}
        if blank := [key for key in real if key not in written]:
            troubles.append(f"[{case.name}] has no answer yet for {', '.join(blank)}.")
        name = next((name for name in real if given.get(name) != _plain(real[name])), None)
        if unreadable:
            notes.append(f"{exercise.path} {unreadable[0]}.")
        elif name in given:
            wrong[case.name] = describe({key: given[key] for key in real if key in given})
            where = f"{exercise.path} line {lines[name]}, [{case.name}]"
            notes.append(f"{where}: {_feedback(exercise, case, name, given[name], real[name])}")
        elif word(case.name) not in sections:
            notes.append(f"{exercise.path} has no [{case.name}] section. The init command adds it.")
        elif name:
            notes.append(f"{exercise.path}, [{case.name}]: {name} has no answer yet.")
    if notes:
        right = len(mine) - len(notes)
        return Verdict(
            exercise,
            Status.FAILED,
            f"{right} of {len(mine)} cases agree.\n{notes[0]}",
            wrong=wrong,
            misses=misses,
            troubles=troubles,
            score=(right, len(mine)),
        )
    agreeing = f"All {len(mine)} cases agree" if len(mine) > 1 else "It agrees"
    return Verdict(exercise, Status.PASSED, f"{agreeing} with the real code.")


def real_answer(exercise: Exercise, case: Case) -> Answer:
    return _from_the_oracle(exercise, case) if exercise.oracle else _as_printed(exercise, case)


def _from_the_oracle(exercise: Exercise, case: Case) -> Answer:
    try:
        answer = _run_oracle(exercise.oracle, json.dumps(case.given))
    except Exception as error:
        cause = f"the oracle {exercise.oracle} raised {error!r}"
        raise CannotKnow(f"cases {case.name!r}: given cannot be run, since {cause}") from None
    for name in exercise.fields.keys() - answer.keys():
        raise CannotKnow(f"fields has {name}, but {exercise.oracle} gives {', '.join(answer)}")
    return {name: answer[name] for name in exercise.fields}


def _as_printed(exercise: Exercise, case: Case) -> Answer:
    try:
        output, trouble = output_of(words_of(case.command), exercise.folder)
        if trouble:
            raise ValueError(trouble)
        return {name: value_in(output, name, field) for name, field in exercise.fields.items()}
    except ValueError as error:
        raise CannotKnow(f"cases {case.name!r}: command {error}") from None
    except OSError as error:
        raise CannotKnow(f"cases {case.name!r}: command cannot be started: {error}") from None


@cache  # once, however large the class
def _run_oracle(oracle: str, given: str) -> Answer:
    return ORACLES[oracle](**json.loads(given))


def describe(answer: Answer) -> str:
    return "\n".join(f"{name} = {_spell(value)}" for name, value in answer.items())


def _spell(value: Value) -> str:
    if isinstance(value, list):
        return " -> ".join(value).upper()
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).lower()


def _plain(value: Value) -> Value:
    if isinstance(value, list):
        return [word(step) for step in value]
    return word(value) if isinstance(value, str) else value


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
    choices = exercise.fields[name].get("choices")
    if choices and word(_spell(given)) not in map(word, choices):
        return f"{name} must be one of: {', '.join(choices)}."
    return exercise.idea(case, name, word(str(given)) if isinstance(given, Printed) else given)


def _feedback(exercise: Exercise, case: Case, name: str, given: Value, real: Value) -> str:
    what = name
    if isinstance(given, list) and isinstance(real, list):
        steps = enumerate(zip_longest(given, map(word, real)), start=1)
        what = f"step {next(number for number, (a, b) in steps if a != b)} of {name}"
    return f"{what} differs. {_idea(exercise, case, name, given)}"


def _refuse_misnamed_sections(
    exercise: Exercise, sections: dict[str, Section], course: Course
) -> None:
    known = {word(case.name) for e in course.known for case in e.cases}
    for name, section in sections.items():
        if name not in known and any(entry.key in exercise.fields for entry in section.entries):
            names = ", ".join(case.name for case in exercise.cases)
            raise ValueError(f"{exercise.path} line {section.line}: name a case from: {names}")
