"""The keys of a course file, and what each may hold, as JSON Schema."""

from project.models.schemas import Schema
from project.support.tables import closed, described


def _text(description: str, pattern: str) -> Schema:
    return described(description, type="string", pattern=pattern)


def _whole_number(least: int, most: int) -> Schema:
    description = f"a whole number from {least} to {most:,}"
    return described(description, type="integer", minimum=least, maximum=most)


def _list(description: str, item: Schema, **keywords: int) -> Schema:
    return described(description, type="array", items=item, **keywords)


ANY_TEXT = described("text in quotes", type="string")
TEXT = _text("text in quotes, and not blank", r"\S")
TEXTS = _list('a list of texts, such as ["one", "two"]', TEXT)
LINE = _text("one line of text in quotes", r"^(?=.*\S)[^\x00-\x1f]+$")
ID = _text(
    "text in quotes: up to 60 characters, with no space at either end",
    r"^(?!\s)[^\x00-\x1f]{1,60}(?<!\s)$",
)
FLAG = described("true or false", type="boolean")
POINTS = described("a number from 0 to 10,000", type="number", minimum=0, maximum=10_000)
TABLE = described("a table", type="object")
TABLES = _list("a list of tables, each headed in [[double brackets]]", TABLE)
PLAIN_NAME = "a name in small letters, digits and _ that ends in"
PYTHON_FILE = _text(f"{PLAIN_NAME} .py", r"^[a-z][a-z0-9_]*\.py$")
JSON_FILE = _text(f"{PLAIN_NAME} .json", r"^[a-z][a-z0-9_]*\.json$")
WORDS = _list(
    "the least and the most, such as [40, 120]", _whole_number(0, 100_000), minItems=2, maxItems=2
)
# TOML has dates, which JSON lacks. The validator refuses one wherever it is made to look.
_INSIDE = {"items": {"$ref": "#/$defs/json"}, "additionalProperties": {"$ref": "#/$defs/json"}}
_JSON = {"$defs": {"json": _INSIDE}, **_INSIDE}
GIVEN = described("a table with no date in it", type="object", **_JSON)
EXAMPLES = described("a list of arguments with no date in them", type="array", **_JSON)
FIELDS = described(
    "a table of tables, or a list of names",
    anyOf=[TEXTS, {"type": "object", "additionalProperties": TABLE}],
)
COMMAND = described(
    "a command in quotes, or a list of words", anyOf=[LINE, TEXTS | {"minItems": 1}]
)
IDEAS = described("a table of texts", type="object", additionalProperties=TEXT)

TOP = closed(
    {
        "format": _whole_number(1, 999),
        "answers": TEXT,
        "drop": TEXTS,
        "points": TABLE,
        "exercise": TABLES,
    }
)

OF_EACH_KIND: dict[str, dict[str, Schema]] = {
    "written": {"words": WORDS, "rubric": TEXTS},
    "prediction": {"oracle": TEXT, "fields": FIELDS, "cases": TABLES},
    "tests": {"file": PYTHON_FILE, "starter": TEXT, "bugs": TABLES},
    "schema": {"file": JSON_FILE, "starter": TEXT, "good": EXAMPLES, "bad": EXAMPLES},
    "code": {"file": PYTHON_FILE, "starter": TEXT, "tests": TEXT, "groups": TABLES},
    "build": {"file": PYTHON_FILE, "starter": TEXT, "stage": TEXT},
}
OF_ANY_EXERCISE = {
    "id": ID,
    "module": _whole_number(1, 9),
    "kind": described(f"one of {', '.join(OF_EACH_KIND)}", enum=list(OF_EACH_KIND)),
    "task": TEXT,
    "title": LINE,
    "hints": TEXTS,
    "stretch": FLAG,
    "needs": TEXTS,
    "hidden_checks": _whole_number(0, 1000),  # A handout's course counts what was left out.
    "since": _whole_number(1, 99),  # Stored courses may have it. It has no effect.
}
EXERCISE = {
    kind: closed(OF_ANY_EXERCISE | keys, "id", "module", "kind", "task")
    for kind, keys in OF_EACH_KIND.items()
}

_CHECK = {"name": LINE, "hint": ANY_TEXT, "hidden": FLAG}
_EDIT = {"file": TEXT, "find": TEXT, "replace": ANY_TEXT, "within": TEXT, "explorable": FLAG}
BUG = closed(_CHECK | _EDIT, "name", "file", "find", "replace")
GROUP = closed(_CHECK | {"tests": TEXT, "needs": TEXTS}, "name")

_CASE = {"name": LINE, "prompt": ANY_TEXT, "ideas": IDEAS}
_FIELD = {"idea": ANY_TEXT, "form": ANY_TEXT, "choices": TEXTS}
ORACLE_CASE = closed(_CASE | {"given": GIVEN}, "name")
ORACLE_FIELD = closed(_FIELD)
COMMAND_CASE = closed(_CASE | {"command": COMMAND}, "name", "command")
COMMAND_FIELD = closed(_FIELD | {"pattern": TEXT, "key": TEXT})
