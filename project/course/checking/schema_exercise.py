"""Try a learner's input schema on good and bad arguments, with the lab's own validator."""

import json
import re
from typing import Any

from project.course.exercises import Exercise, Verdict
from project.course.starters import starter
from project.course.workbook import Submission
from project.models.schemas import TYPES, problems

KEYWORDS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(["type", "pattern", "description", "title", "$comment", "$schema"], str),
    **dict.fromkeys(["minLength", "maxLength", "minimum", "maximum"], (int, float)),
    **{"enum": list, "required": list, "properties": dict, "items": dict},
    **{"additionalProperties": bool, "const": object},
}


def check_schema(exercise: Exercise, submission: Submission) -> Verdict:
    try:
        schema = json.loads(submission.text(exercise.path).strip() or starter(exercise))
        if schema == json.loads(starter(exercise)):
            return Verdict(exercise, "not_started", f"Write your schema in {exercise.path}.")
        _require_known_keywords(schema)
        found = [problems(schema, example["arguments"]) for example in exercise.examples]
    except json.JSONDecodeError as error:
        advice = (
            r'JSON has "straight quotes", false for False, \\d for \d, no comments, no last comma'
        )
        raise ValueError(f"{exercise.path} line {error.lineno}: {error.msg} ({advice})") from None
    except (re.error, RecursionError, OverflowError, TypeError) as error:
        raise ValueError(f"{exercise.path} cannot be used as a schema: {error}") from None

    for example, faults in zip(exercise.examples, found, strict=True):
        shown = json.dumps(example["arguments"])
        if faults and "fault" not in example:
            return Verdict(exercise, "failed", f"It refuses the good {shown}: {faults[0]}.")
        if not faults and "fault" in example:
            message = f"It accepts {example['fault']}: {shown}"
            return Verdict(exercise, "failed", message, survivors=[example["fault"]])
    return Verdict(exercise, "passed", f"It judges all {len(found)} sets of arguments rightly.")


def _require_known_keywords(schema: Any) -> None:
    """A misspelt keyword would otherwise be ignored, and so allow everything."""
    if not isinstance(schema, dict):
        raise ValueError(f"a schema is a JSON object, and {json.dumps(schema)[:40]} is not")
    for keyword, value in schema.items():
        if keyword not in KEYWORDS:
            raise ValueError(f"{keyword!r} is not among this lab's keywords: {', '.join(KEYWORDS)}")
        if keyword == "type" and value not in list(TYPES):
            raise ValueError(f"the type {json.dumps(value)[:40]} is not one of: {', '.join(TYPES)}")
        if not isinstance(value, KEYWORDS[keyword]):
            raise ValueError(f"{json.dumps(value)[:40]} is not a value that {keyword!r} can have")
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        _require_known_keywords(inner)
