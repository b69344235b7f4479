"""One definition, a dataclass, gives both a tool's JSON Schema and the check of it."""

import re
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

Schema = dict[str, Any]
TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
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
    return {"type": next(name for name, types in TYPES.items() if kind in types)}


def problems(schema: Schema, value: Any, path: str = "arguments") -> list[str]:
    """Every way in which the value breaks the schema, in words that a model can act on."""
    if "type" in schema and type(value) not in TYPES[schema["type"]]:
        return [f"{path} must be of type {schema['type']}"]
    found = []
    if "enum" in schema and value not in schema["enum"]:
        found.append(f"{path} must be one of {schema['enum']}")
    if "const" in schema and value != schema["const"]:
        found.append(f"{path} must be {schema['const']!r}")
    if type(value) is str:
        found += _outside(len(value), schema, "minLength", "maxLength", f"the length of {path}")
        # In JSON Schema, unlike Python, "$" does not match before a final newline.
        if not found and not re.search(re.sub(r"\$$", r"\\Z", schema.get("pattern", "")), value):
            found.append(f"{path} must match {schema['pattern']}")
        if re.search("[\ud800-\udfff]", value):
            found.append(f"{path} must be valid Unicode")
    if type(value) in (int, float):
        found += _outside(value, schema, "minimum", "maximum", path)
    if type(value) is list:
        for index, item in enumerate(value):
            found += problems(schema.get("items", {}), item, f"{path}[{index}]")
    if type(value) is dict:
        found += [
            f"{path}.{key} is missing" for key in schema.get("required", []) if key not in value
        ]
        for key, item in value.items():
            if key in schema.get("properties", {}):
                found += problems(schema["properties"][key], item, f"{path}.{key}")
            elif schema.get("additionalProperties") is False:
                found.append(f"{path} has no field {ascii(key)[:40]}")
    return found


def _outside(number: float, schema: Schema, low: str, high: str, what: str) -> list[str]:
    if number < schema.get(low, number):
        return [f"{what} must be at least {schema[low]}"]
    return [f"{what} must be at most {schema[high]}"] if number > schema.get(high, number) else []
