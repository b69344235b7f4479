"""A `schema` exercise. The learner's input schema is tried on good and bad arguments.

An instructor's exercise lists them. For the lab's own, they are made from the task's rule.
"""

import json
import re
import string
from collections.abc import Iterator
from typing import Any

from project.lab.checker.checking.runner import Runner
from project.lab.checker.exercises import Exercise, Status, Verdict
from project.models.schemas import Validator
from project.support.textfiles import decode, parse_data

GOOD = {"employee_id": "E-101", "resource": "vpn", "days": 7}
# The task, as every value that each argument may have.
ALLOWED: dict[str, list[Any]] = {
    "employee_id": [f"E-{number:03}" for number in range(1000)],
    "resource": ["payroll", "crm", "wiki", "vpn"],
    "days": list(range(1, 31)),
}
OTHER_VALUES: list[Any] = [None, True, False, "", "7", "*", "vault"]
OTHER_VALUES += [101, 1.5, 29.5, 1e9, [], ["vpn"], {}]
CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n\u0663\u00e9"
JSON_ADVICE = r'JSON has "straight quotes", false for False, \\d for \d, no comments, no last comma'


def check_schema(exercise: Exercise, files: dict[str, bytes], _: Runner) -> Verdict:
    """A schema is data, so it needs no child."""
    try:
        return _verdict(
            exercise, parse_data(json.loads, decode(files[exercise.path], exercise.path))
        )
    except json.JSONDecodeError as error:
        why = f"{exercise.path} line {error.lineno}: {error.msg} ({JSON_ADVICE})"
    except ValueError as error:
        why = f"{exercise.path}: {error}"
    return Verdict(exercise, Status.FAILED, why, troubles=[why])


def _verdict(exercise: Exercise, schema: Any) -> Verdict:
    validator = Validator(schema)
    good, bad = _examples(exercise, schema)
    for arguments in good:
        if faults := validator.problems(arguments):
            message = f"It refuses the good {json.dumps(arguments)}: {faults[0]}."
            return Verdict(exercise, Status.FAILED, message)
    for fault, arguments in bad:
        if not validator.problems(arguments):
            message = f"It accepts {fault}: {json.dumps(arguments)}"
            return Verdict(exercise, Status.FAILED, message, survivors=[fault])
    message = f"It accepts {len(good):,} good sets of arguments, and refuses {len(bad):,} bad ones."
    return Verdict(exercise, Status.PASSED, message)


def _examples(exercise: Exercise, schema: Any) -> tuple[list[Any], list[tuple[str, Any]]]:
    """The good arguments, and the bad ones with what is wrong with each."""
    if not exercise.good:
        good = [{**GOOD, name: value} for name, values in ALLOWED.items() for value in values]
        return good, list(_bad_arguments(schema))
    return exercise.good, [(f"bad example {n}", bad) for n, bad in enumerate(exercise.bad, start=1)]


def _bad_arguments(schema: Any) -> Iterator[tuple[str, Any]]:
    # Whatever else a schema allows, it has probably spelt out, so try each thing that it mentions.
    mentioned = list({repr(value): value for value in _mentioned(schema)}.values())[:500]
    for name in GOOD:
        yield f"a missing {name}", {key: GOOD[key] for key in GOOD if key != name}
    yield "a smuggled tenant", {**GOOD, "tenant": "borealis"}
    for name in [word for word in mentioned if isinstance(word, str) and word not in GOOD]:
        for extra in ("text", 1, True):
            yield "an extra argument", {**GOOD, name: extra}
    for value in OTHER_VALUES:
        yield "something that is not an object", value

    near: dict[str, list[tuple[str, Any]]] = {
        "employee_id": [*_near("E-101"), ("a wrong length for", "E-1")],
        "resource": [found for name in ALLOWED["resource"] for found in _near(name, "xS -\n")],
        "days": [("a wrong number of", number) for number in range(-2, 400)],
    }
    for name, allowed in ALLOWED.items():
        others = [("a wrong value for", value) for value in OTHER_VALUES + mentioned]
        for fault, value in near[name] + others:
            if isinstance(value, bool) or value not in allowed:
                yield (
                    f"{fault} {'the ID' if name == 'employee_id' else name}",
                    {**GOOD, name: value},
                )


def _near(text: str, characters: str = CHARACTERS) -> Iterator[tuple[str, str]]:
    """Every string that is one typing error away."""
    for character in characters:
        yield "text after", text + character
        yield "text before", character + text
    yield "text after", f"{text},{text}"
    yield "a wrong case for", text.swapcase()
    for place in range(len(text)):
        yield "a wrong length for", text[:place] + text[place + 1 :]
        yield "a wrong length for", text[:place] + text[place] + text[place:]
        for character in characters:
            yield "a wrong character in", text[:place] + character + text[place + 1 :]


def _mentioned(part: Any) -> Iterator[Any]:
    if isinstance(part, dict):
        for key, value in part.items():
            if key not in ("description", "title", "$comment"):
                yield from _mentioned([key, value])
    elif isinstance(part, list):
        for item in part:
            yield from _mentioned(item)
    elif isinstance(part, str):
        yield from [part, *re.findall(r"[\w-]+", part)]
    elif type(part) in (int, float):
        yield from [part, part - 0.5, part + 0.5] if abs(part) < 1e15 else [part]
