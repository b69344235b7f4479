"""A tool's JSON Schema: made from a dataclass, and checked in words that a model can act on."""

import operator
import re
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from project.models.keywords import follow, is_number, regex, require_known, type_names
from project.models.seam import Tool

Schema = dict[str, Any]
KINDS = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}
TYPES = {**KINDS, int: "integer", float: "number"}
BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "maximum": (operator.le, "at most"),
    "exclusiveMinimum": (operator.gt, "above"),
    "exclusiveMaximum": (operator.lt, "below"),
}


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


class BadCall(NamedTuple):
    no_such_tool: bool  # Otherwise the tool exists, and the arguments are wrong.
    advice: str  # in words that a model can act on


def check_call(tools: Collection[Tool], name: str, arguments: object) -> BadCall | None:
    """What stands between a model's tool call and any code, in Modules 3 and 4 alike."""
    for tool in tools:
        if tool.name == name:
            found = problems(tool.input_schema, arguments)
            if found and isinstance(arguments, str):  # The history now shows {} in their place.
                found.append(f"send one valid JSON object in place of {arguments[:200]!r}")
            return BadCall(False, "; ".join(found[:5])) if found else None
    return BadCall(True, f"no such tool. Use one of: {', '.join(tool.name for tool in tools)}")


class Validator:
    def __init__(self, schema: Any) -> None:
        require_known(schema)
        self.root = schema

    def problems(self, value: Any, path: str = "arguments") -> list[str]:
        try:
            return list(self._check(self.root, value, path))
        except RecursionError:
            return [f"{path} or its schema is nested too deeply"]

    def _check(self, schema: Any, value: Any, path: str) -> Iterator[str]:
        if isinstance(schema, bool):
            yield from [] if schema else [f"{path} is not allowed"]
            return
        if not _types_of(value) & set(type_names(schema)):
            yield f"{path} must be of type {' or '.join(type_names(schema))}"
            return
        if "enum" in schema and _as_json(value) not in map(_as_json, schema["enum"]):
            yield f"{path} must be one of {schema['enum']}"
        if "const" in schema and _as_json(value) != _as_json(schema["const"]):
            yield f"{path} must be {schema['const']!r}"

        if isinstance(value, str):
            yield from _string(schema, value, path)
        elif is_number(value):
            yield from _number(schema, value, path)
        elif isinstance(value, list):
            yield from self._array(schema, value, path)
        elif isinstance(value, dict):
            yield from self._object(schema, value, path)
        yield from self._combined(schema, value, path)

    def _array(self, schema: Any, value: list[Any], path: str) -> Iterator[str]:
        yield from _size(schema, "Items", len(value), f"the length of {path}")
        if schema.get("uniqueItems") and len(set(map(_as_json, value))) < len(value):
            yield f"{path} must hold no item twice"
        first = schema.get("prefixItems", [])
        for index, item in enumerate(value):
            inner = first[index] if index < len(first) else schema.get("items", True)
            yield from self._check(inner, item, f"{path}[{index}]")

    def _object(self, schema: Any, value: dict[str, Any], path: str) -> Iterator[str]:
        yield from _size(schema, "Properties", len(value), f"the number of fields in {path}")
        for key in schema.get("required", []):
            if key not in value:
                yield f"{path}.{key} is missing"
        for key, item in value.items():
            patterns = schema.get("patternProperties", {})
            inner = [patterns[pattern] for pattern in patterns if regex(pattern).search(str(key))]
            if key in schema.get("properties", {}):
                inner.append(schema["properties"][key])
            others = schema.get("additionalProperties", True)
            well_named = self._fits(schema.get("propertyNames", True), key)
            if (not inner and others is False) or not well_named:
                yield f"{path} has no field {ascii(key)[:40]}"
                continue
            for one in inner or [others]:
                yield from self._check(one, item, f"{path}.{str(key)[:40]}")

    def _combined(self, schema: Any, value: Any, path: str) -> Iterator[str]:
        if "$ref" in schema:
            yield from self._check(follow(schema["$ref"], self.root), value, path)
        for inner in schema.get("allOf", []):
            yield from self._check(inner, value, path)
        for keyword in ("anyOf", "oneOf"):
            faults = [
                next(self._check(inner, value, path), None) for inner in schema.get(keyword, [])
            ]
            if faults and None not in faults:
                yield ", or ".join(dict.fromkeys(map(str, faults)))
            elif keyword == "oneOf" and faults.count(None) > 1:
                yield f"{path} must fit exactly one of its choices"
        if "not" in schema and self._fits(schema["not"], value):
            yield f"{path} has a value that is ruled out"
        if "if" in schema:
            branch = "then" if self._fits(schema["if"], value) else "else"
            yield from self._check(schema.get(branch, True), value, path)

    def _fits(self, schema: Any, value: Any) -> bool:
        return schema is True or next(self._check(schema, value, ""), None) is None


def _string(schema: Any, value: str, path: str) -> Iterator[str]:
    wrong_length = list(_size(schema, "Length", len(value), f"the length of {path}"))
    yield from wrong_length
    # A pattern can be slow on a long text, so it is tried only on one of an allowed length.
    if not wrong_length and "pattern" in schema and not regex(schema["pattern"]).search(value):
        yield f"{path} must match {schema['pattern']}"
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        yield f"{path} must be valid Unicode"


def _number(schema: Any, value: float, path: str) -> Iterator[str]:
    for keyword, (holds, words) in BOUNDS.items():
        if keyword in schema and not holds(value, schema[keyword]):
            yield f"{path} must be {words} {schema[keyword]}"
    if "multipleOf" in schema and _exact(value) % _exact(schema["multipleOf"]):
        yield f"{path} must be a multiple of {schema['multipleOf']}"


def _size(schema: Any, noun: str, size: int, what: str) -> Iterator[str]:
    if size < schema.get(f"min{noun}", 0):
        yield f"{what} must be at least {schema[f'min{noun}']}"
    if size > schema.get(f"max{noun}", size):
        yield f"{what} must be at most {schema[f'max{noun}']}"


def _exact(number: float) -> Fraction:
    """The number as it was written, so that 0.3 is a multiple of 0.1."""
    return Fraction(repr(number) if isinstance(number, float) else number)


def _types_of(value: Any) -> set[str]:
    if is_number(value):
        return {"number", "integer"} if value % 1 == 0 else {"number"}  # 1.0 is an integer.
    return {name for kind, name in KINDS.items() if isinstance(value, kind)}


def _as_json(value: Any) -> Any:
    """Something that compares as JSON does: 1 is 1.0, and is not true."""
    if isinstance(value, list):
        return ("array", *map(_as_json, value))
    if isinstance(value, dict):
        return frozenset((key, _as_json(item)) for key, item in value.items())
    return ("boolean", value) if isinstance(value, bool) else value
