"""Check a table that a person typed against a JSON Schema, in words for that person.

    schema = closed({"title": {"type": "string"}, "hints": described("a list of texts", ...)})
    mistakes(schema, {"tilte": "Bounds", "hints": "Look."})
        tilte is not a key here; try title
        hints must be a list of texts, and not 'Look.'

A key's `description`, where it has one, says what the key must hold.
"""

import difflib
from collections.abc import Iterable, Iterator
from typing import Any

from project.models.schemas import Schema, problems

INNER = ("properties", "additionalProperties", "propertyNames", "required", "items")


def closed(keys: dict[str, Schema], *required: str) -> Schema:
    """A table that may have these keys and no others."""
    table = {"type": "object", "properties": keys, "required": list(required)}
    return {**table, "additionalProperties": False}


def described(description: str, **keywords: Any) -> Schema:
    return {"description": description, **keywords}


def require_valid(schema: Schema, value: Any, path: str = "") -> None:
    if found := mistakes(schema, value, path):
        raise ValueError(found[0])


def mistakes(schema: Schema, value: Any, path: str = "") -> list[str]:
    """Every mistake in the value, each beginning with the path of its key."""
    if not schema:  # Anything will do, or else the caller looks at it later.
        return []
    outer = {keyword: schema[keyword] for keyword in schema if keyword not in INNER}
    found = problems(outer, value, path or "the file")
    if found and "description" in schema:
        return [f"{path} must be {schema['description']}, and not {value!r:.60}"]
    if isinstance(value, dict) and not found:
        found += _in_table(schema, value, f"{path}." if path else "")
    if isinstance(value, list) and not found:
        for index, item in enumerate(value):
            label = item.get("name", index) if isinstance(item, dict) else index
            found += mistakes(schema.get("items", {}), item, f"{path}[{label!r:.60}]")
    return found


def _in_table(schema: Schema, table: dict[str, Any], prefix: str) -> Iterator[str]:
    keys = schema.get("properties", {})
    for key, value in table.items():
        yield from mistakes(schema.get("propertyNames", {}), key, f"each key of {prefix[:-1]}")
        inner = keys.get(key, schema.get("additionalProperties", {}))
        if inner is False:
            yield f"{prefix}{key} is not a key here; {suggestion(key, keys)}"
        else:
            yield from mistakes(inner, value, prefix + key)
    for key in schema.get("required", []):
        if key not in table:
            form = keys[key].get("description")
            yield f"{prefix}{key} is missing" + (f"; it must be {form}" if form else "")


def suggestion(wrong: str, names: Iterable[str]) -> str:
    """The names that are like the mistyped one, or else the first thirty."""
    spellings = {name.casefold(): name for name in names}
    near = difflib.get_close_matches(wrong.casefold(), spellings) or list(spellings)[:30]
    return f"try {', '.join(spellings[name] for name in near)}"
