"""Which JSON Schema keywords the validator knows. A schema with any other is refused.

Ignoring a keyword would allow whatever it was written to forbid.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any
from urllib.parse import unquote

TYPE_NAMES = ["string", "integer", "number", "boolean", "array", "object", "null"]
# These describe a value and forbid none. `format` is one of them in JSON Schema 2020-12.
NOTES = {
    *("$schema", "$id", "$comment", "title", "description", "default", "examples", "format"),
    *("deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"),
    *("contentSchema", "discriminator"),
}
ONE_SCHEMA = ["items", "additionalProperties", "propertyNames", "not", "if", "then", "else"]
LIST_OF_SCHEMAS = ["prefixItems", "allOf", "anyOf", "oneOf"]
TABLE_OF_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions"]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
SIZES = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"]


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


# Each keyword, and the values that it can have.
KEYWORDS: dict[str, Callable[[Any], bool]] = {
    "type": lambda value: isinstance(value, str | list),
    "enum": lambda value: isinstance(value, list),
    "const": lambda value: True,
    "required": lambda value: isinstance(value, list) and all(type(v) is str for v in value),
    "multipleOf": lambda value: is_number(value) and value > 0,
    "uniqueItems": lambda value: isinstance(value, bool),
    **dict.fromkeys(["pattern", "$ref"], lambda value: isinstance(value, str)),
    **dict.fromkeys(BOUNDS, is_number),
    **dict.fromkeys(SIZES, lambda value: is_number(value) and value >= 0 and value % 1 == 0),
    **dict.fromkeys(ONE_SCHEMA, lambda value: isinstance(value, dict | bool)),
    **dict.fromkeys(LIST_OF_SCHEMAS, lambda value: isinstance(value, list) and bool(value)),
    **dict.fromkeys(TABLE_OF_SCHEMAS, lambda value: isinstance(value, dict)),
}


def require_known(root: Any) -> None:
    """Check the whole schema, including the parts that a given value would never reach."""
    waiting, seen = [root], set()
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, bool) or id(schema) in seen:
            continue
        seen.add(id(schema))
        _require_known_here(schema)
        if "$id" in schema and schema is not root and '"$ref"' in _shown(schema, None):
            raise ValueError("a $ref beneath an inner $id is not supported")
        waiting += _inner_schemas(schema, root)


def _require_known_here(schema: Any) -> None:
    if not isinstance(schema, dict):
        raise ValueError(f"a schema is a JSON object, and {_shown(schema)} is not")
    for keyword, value in schema.items():
        if keyword in NOTES or str(keyword).startswith("x-"):
            continue
        if keyword not in KEYWORDS:
            raise ValueError(f"{keyword!r} is not among this lab's keywords: {', '.join(KEYWORDS)}")
        if not KEYWORDS[keyword](value):
            raise ValueError(f"{_shown(value)} is not a value that {keyword!r} can have")
    for name in type_names(schema):
        if name not in TYPE_NAMES:
            raise ValueError(f"the type {_shown(name)} is not one of: {', '.join(TYPE_NAMES)}")
    for pattern in [schema.get("pattern", ""), *schema.get("patternProperties", {})]:
        regex(pattern)


def _inner_schemas(schema: dict[str, Any], root: Any) -> Iterator[Any]:
    for keyword, value in schema.items():
        if keyword in ONE_SCHEMA:
            yield value
        elif keyword in LIST_OF_SCHEMAS:
            yield from value
        elif keyword in TABLE_OF_SCHEMAS:
            yield from value.values()
        elif keyword == "$ref":
            yield follow(value, root)


def type_names(schema: dict[str, Any]) -> list[Any]:
    names = schema.get("type", TYPE_NAMES)
    return [names] if isinstance(names, str) else list(names)


def follow(reference: str, root: Any) -> Any:
    """The part of this same schema that "#/$defs/Name" points at. Nothing is ever fetched."""
    start, *steps = unquote(reference).split("/")
    try:
        target = {"#": root}[start]
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target[int(key)] if isinstance(target, list) else target[key]
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"the $ref {_shown(reference)} is not a place in this schema") from None
    return target


# A pattern is JavaScript's. These pieces mean something else in Python.
SPACES = r" \t-\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
NOT_SPACES = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
IN_A_CLASS = {r"\s": SPACES, r"\S": NOT_SPACES}
IN_PYTHON = {
    "[]": "(?!)",
    "[^]": "(?s:.)",
    "$": r"\Z",  # Python's own "$" also matches before a final newline.
    ".": r"[^\n\r\u2028\u2029]",
    r"\s": f"[{SPACES}]",
    r"\S": f"[^{SPACES}]",
    "(?<": "(?P<",
}
PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|.", re.DOTALL)


@cache
def regex(pattern: str) -> re.Pattern[str]:
    def translate(found: re.Match[str]) -> str:
        piece = found[0]
        if piece.startswith("[") and piece not in IN_PYTHON:
            return re.sub(r"\\.", lambda escape: IN_A_CLASS.get(escape[0], escape[0]), piece)
        return IN_PYTHON.get(piece, piece)

    try:
        return re.compile(PIECE.sub(translate, pattern), re.ASCII)  # \d and \w are ASCII.
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"the pattern {_shown(pattern)} cannot be used: {error}") from None


def _shown(value: object, longest: int | None = 40) -> str:
    return json.dumps(value, default=repr)[:longest]
