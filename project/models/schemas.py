"""One definition, a dataclass, gives both a tool's JSON Schema and the check of it."""

from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from project.models.validation import KINDS, Validator

Schema = dict[str, Any]
TYPES = {**KINDS, int: "integer", float: "number"}


def schema_of(kind: Any) -> Schema:
    """Every field is required and no other is allowed. `Annotated` adds keywords."""
    if get_origin(kind) is Annotated:
        inner, keywords = get_args(kind)
        return {**schema_of(inner), **keywords}
    if get_origin(kind) is Literal:
        return {"type": "string", "enum": list(get_args(kind))}
    if get_origin(kind) is list:
        return {"type": "array", "items": schema_of(get_args(kind)[0])}
    if is_dataclass(kind):
        properties = {field.name: schema_of(field.type) for field in fields(kind)}
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}
    return {"type": TYPES[kind]}


def record(**fields: Any) -> Schema:
    """An object that has all of these fields, and perhaps others."""
    return {"type": "object", "properties": fields, "required": list(fields)}


def problems(schema: Schema, value: Any, path: str = "arguments") -> list[str]:
    """Every way in which the value breaks the schema, in words that a model can act on.

    A schema with a keyword that cannot be enforced raises ValueError, whatever the value.
    """
    return Validator(schema).problems(value, path)
