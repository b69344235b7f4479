"""The validator beside the jsonschema package, on seeded schemas and on Pydantic's."""

import random
import unittest
from typing import Literal

import jsonschema
import pydantic

from project.models import keywords
from project.models.schemas import problems

ATOMS = [None, True, False, 0, 1, 1.0, -2, 2.5, 3, 6, "", "a", "ab", "b1", "abc"]
NAMES = ["a", "ab", "b1"]


def value(chance, depth=2):
    size, kind = chance.randrange(4), chance.randrange(4 if depth else 2)
    if kind == 2:
        return [value(chance, depth - 1) for _ in range(size)]
    if kind == 3:
        return {chance.choice(NAMES): value(chance, depth - 1) for _ in range(size)}
    return chance.choice(ATOMS)


def schema(chance, depth=2, refs=True):
    def inner():
        return schema(chance, depth - 1, refs) if depth else chance.random() < 0.7

    makers = {
        "type": lambda: chance.sample(keywords.TYPE_NAMES, chance.randint(1, 4)),
        "enum": lambda: [value(chance, 1) for _ in range(5)],
        "const": lambda: value(chance, 1),
        "required": lambda: chance.sample(NAMES, 1),
        "multipleOf": lambda: chance.choice([2, 0.5, 3]),
        "uniqueItems": lambda: chance.random() < 0.8,
        "pattern": lambda: chance.choice(["^a", r"\d$", "^.b$", "[bc]"]),
        "$ref": lambda: "#/$defs/shared",
        **dict.fromkeys(keywords.BOUNDS, lambda: chance.choice([0, 1, 2.5, 3])),
        **dict.fromkeys(keywords.SIZES, lambda: chance.randrange(3)),
        **dict.fromkeys(keywords.ONE_SCHEMA, inner),
        **dict.fromkeys(keywords.LIST_OF_SCHEMAS, lambda: [inner(), inner()]),
        **dict.fromkeys(keywords.TABLE_OF_SCHEMAS, lambda: {chance.choice(NAMES): inner()}),
    }
    assert makers.keys() == keywords.KEYWORDS.keys()
    names = [
        name
        for name in chance.sample(sorted(makers), chance.randint(1, 4))
        if refs or name != "$ref"
    ]
    return {name: makers[name]() for name in names}


class Room(pydantic.BaseModel):
    seats: int = pydantic.Field(gt=0, lt=500)
    side: Literal["north", "south"] | None = None
    corner: tuple[int, int] = (0, 0)
    tags: set[str] = set()
    beyond: "list[Room]" = []


class Agreement(unittest.TestCase):
    def test_seeded_schemas_and_values(self):
        chance, accepted = random.Random(13), 0
        for _ in range(5000):
            whole = {**schema(chance), "$defs": {"shared": schema(chance, 1, refs=False)}}
            other = jsonschema.Draft202012Validator(whole)
            for given in (value(chance) for _ in range(10)):
                self.assertEqual(not problems(whole, given), other.is_valid(given), (whole, given))
                accepted += other.is_valid(given)
        self.assertTrue(10_000 < accepted < 40_000, accepted)

    def test_a_pydantic_model(self):
        whole = Room.model_json_schema()
        self.assertEqual(problems(whole, {"seats": 1, "side": None, "beyond": [{"seats": 2}]}), [])
        for bad in (
            {"seats": 999999},
            {"side": "up"},
            {"corner": [1]},
            {"beyond": [{"seats": -5}]},
        ):
            self.assertTrue(problems(whole, {"seats": 1, **bad}), bad)
