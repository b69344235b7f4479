"""The keys of a course file, and what each may hold, as JSON Schema."""

from project.lab.checker.checking.oracles import ORACLES
from project.models.schemas import Schema, record
from project.support.tables import closed, described

COURSE_FORMAT = 1
KINDS = ["written", "prediction", "tests", "schema", "code", "build"]


def _text(description: str, pattern: str) -> Schema:
    return described(description, type="string", pattern=pattern)


def _whole_number(least: int, most: int) -> Schema:
    description = f"a whole number from {least} to {most:,}"
    return described(description, type="integer", minimum=least, maximum=most)


def _list(description: str, item: Schema, **keywords: int) -> Schema:
    return described(description, type="array", items=item, **keywords)


def _tables(table: Schema) -> Schema:
    return _list("a list of up to 500 tables, each in [[double brackets]]", table, maxItems=500)


ANY_TEXT = described("text in quotes", type="string")
TEXT = _text("text in quotes, and not blank", r"\S")
TEXTS = _list('a list of texts, such as ["one", "two"]', TEXT)
LINE = _text("one line of text in quotes", r"^(?=.*\S)[^\x00-\x1f]+$")
FLAG = described("true or false", type="boolean")
TABLE = described("a table", type="object")
# TOML has dates, which JSON lacks. The validator refuses one wherever it is made to look.
NO_DATE = described("a value that JSON can hold")
NO_DATE["items"] = NO_DATE["additionalProperties"] = NO_DATE
POINTS = described("a number from 0 to 10,000", type="number", minimum=0, maximum=10_000)
PLAIN_NAME = "a name in small letters, digits and _ that ends in"
PYTHON_FILE = _text(f"{PLAIN_NAME} .py", r"^[a-z][a-z0-9_]*\.py$")
JSON_FILE = _text(f"{PLAIN_NAME} .json", r"^[a-z][a-z0-9_]*\.json$")

TOP = closed(
    {
        "format": described(
            "1, unless the file is for a newer North Quay Lab", const=COURSE_FORMAT
        ),
        "answers": TEXT,
        "drop": TEXTS,
        "points": TABLE,
        "exercise": _tables(TABLE),
    }
)

# Without these an exercise has no place in a workbook.
ID = "text in quotes: up to 60 characters, with no space at either end"
PLACE = record(
    id=_text(ID, r"^(?!\s)[^\x00-\x1f]{1,60}(?<!\s)$"),
    module=_whole_number(1, 9),
    kind=described(f"one of {', '.join(KINDS)}", enum=KINDS),
)
OF_ANY_EXERCISE = PLACE["properties"] | {
    "task": TEXT,
    "title": LINE,
    "hints": TEXTS,
    "stretch": FLAG,
    "needs": TEXTS,
    "hidden_checks": _whole_number(0, 1000),  # A handout's course counts what was left out.
    "since": _whole_number(1, 99),  # Stored courses may have it. It has no effect.
}


def _exercise(keys: dict[str, Schema], *required: str) -> Schema:
    return closed(OF_ANY_EXERCISE | keys, "task", *required)


def _fields(**keys: Schema) -> Schema:
    field = closed({"idea": ANY_TEXT, "form": ANY_TEXT, "choices": TEXTS, **keys})
    shapes = {"type": ["array", "object"], "items": TEXT, "additionalProperties": field}
    return described("a table of tables, or a list of names", **shapes)


WORDS = _list(
    "the least and the most, such as [40, 120]", _whole_number(0, 100_000), minItems=2, maxItems=2
)
ORACLE = described(f"one of {', '.join(ORACLES)}", enum=list(ORACLES))
COMMAND = described(
    "a command in quotes, or a list of words", anyOf=[LINE, TEXTS | {"minItems": 1}]
)
CASE = {"name": LINE, "prompt": ANY_TEXT, "ideas": TABLE | {"additionalProperties": TEXT}}
ORACLE_CASES = _tables(closed(CASE | {"given": NO_DATE | TABLE}, "name"))
COMMAND_CASES = _tables(closed(CASE | {"command": COMMAND}, "name", "command"))
EXAMPLES = _list("a list of arguments", NO_DATE)
CHECK = {"name": LINE, "hint": ANY_TEXT, "hidden": FLAG}
EDIT = {"file": TEXT, "find": TEXT, "replace": ANY_TEXT, "within": TEXT, "explorable": FLAG}
BUGS = _tables(closed(CHECK | EDIT, "name", "file", "find", "replace"))
GROUPS = _tables(closed(CHECK | {"tests": TEXT, "needs": TEXTS}, "name"))

BY_AN_ORACLE = _exercise({"oracle": ORACLE, "fields": _fields(), "cases": ORACLE_CASES})
EXERCISE = {
    "written": _exercise({"words": WORDS, "rubric": TEXTS}),
    "prediction": _exercise({"fields": _fields(pattern=TEXT, key=TEXT), "cases": COMMAND_CASES}),
    "tests": _exercise({"file": PYTHON_FILE, "starter": TEXT, "bugs": BUGS}),
    "schema": _exercise({"file": JSON_FILE, "starter": TEXT, "good": EXAMPLES, "bad": EXAMPLES}),
    "code": _exercise(
        {"file": PYTHON_FILE, "starter": TEXT, "tests": TEXT, "groups": GROUPS}, "file"
    ),
    "build": _exercise({"file": PYTHON_FILE, "starter": TEXT, "stage": TEXT}),
}
