"""The validator fails closed. tools_jsonschema.py compares it with another implementation."""

import unittest

from project.models.schemas import problems

NODE = {"$defs": {"n": {"properties": {"next": {"$ref": "#/$defs/n"}, "x": {"type": "null"}}}}}


class ValidationTests(unittest.TestCase):
    def test_each_keyword_accepts_and_refuses(self):
        for schema, good, bad in [
            ({"exclusiveMinimum": 0, "exclusiveMaximum": 500}, [1, 499.5], [0, 500, -5, 999999]),
            ({"anyOf": [{"type": "string"}, {"type": "null"}]}, ["", None], [0]),
            ({"oneOf": [{"minimum": 2}, {"multipleOf": 2}]}, [3, 0], [4, 1]),
            ({"allOf": [{"not": {"const": 1}}]}, [True], [1, 1.0]),
            ({"type": "integer"}, [1.0, 10**400], [True, 1.5, float("nan"), float("inf")]),
            ({"enum": [[0], {"a": 1}]}, [[0.0], {"a": 1}], [[False], {"a": True}]),
            ({"multipleOf": 0.1}, [0.3], [0.35]),
            ({"pattern": r"^(\d$|\w\w$)"}, ["1", "ab"], ["\u0663", "\u00e9a", "1\n"]),
            ({"pattern": r"^[\s]\s\$$"}, ["\u00a0\u2003$"], ["  "]),
            ({"pattern": r"^[\S]+$"}, ["a\u00e9\x85\U0001f600"], ["\u00a0", "\ufeff", " "]),
            ({"pattern": r"^[^\S\n]$"}, ["\u00a0", "\t"], ["\n", "a"]),
            ({"pattern": r"^[^]$|[]"}, ["\n"], ["ab"]),
            ({"prefixItems": [{"const": 1}], "items": False}, [[], [1]], [[2], [1, 1]]),
            ({"uniqueItems": True, "minItems": 2}, [[1, True]], [[1, 1.0], [1]]),
            (
                {"patternProperties": {"^a": True}, "additionalProperties": {"const": 0}},
                [{"a": 1, "b": 0}],
                [{"b": 1}],
            ),
            (
                {"propertyNames": {"maxLength": 1}, "maxProperties": 1},
                [{"a": 1}],
                [{"ab": 1}, {"a": 1, "b": 1}],
            ),
            ({"if": {"const": 1}, "then": False, "else": {"type": "number"}}, [2], [1, "x"]),
            (
                {**NODE, "$ref": "#/$defs/n"},
                [{"next": {"x": None}}],
                [{"next": {"next": {"x": 1}}}],
            ),
            ({"$ref": "#"}, [], [1]),
        ]:
            self.assertEqual([value for value in good if problems(schema, value)], [], schema)
            self.assertEqual([value for value in bad if not problems(schema, value)], [], schema)

    def test_a_schema_that_cannot_be_enforced_is_refused_whatever_the_value(self):
        for inner in [
            {"contains": {}},
            {"maximun": 1},
            {"exclusiveMinimum": True},
            {"items": [{}]},
            {"$ref": "other.json#/a"},
            {"$ref": "#/$defs/absent"},
            {"pattern": r"\p{L}"},
            {"type": "int"},
        ]:
            self.assertRaises(ValueError, problems, {"properties": {"unused": inner}}, {})
