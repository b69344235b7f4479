"""How a call and its result are told, in a failure and in `quay agent` alike."""

import json
import re

from project.access.receipts import Json

LONGEST = 70  # characters of one value


def told(value: object) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False)
    text = re.sub(r'"([0-9a-f]{8})[0-9a-f]{56}"', r'"\1..."', text)  # a well-formed digest
    return text if len(text) <= LONGEST else f"{text[:40]}... ({len(text)} characters)"


def asked(tool: str, arguments: object) -> str:
    if not isinstance(arguments, dict):
        return f"model: {tool}, with {told(arguments)} for its arguments"
    fields = ", ".join(f"{name}={told(value)}" for name, value in arguments.items())
    return f"model: {tool}({fields})"


def reached(tool: str, tenant: object, arguments: Json) -> str:
    return f"  you: tools.{tool}({', '.join(map(told, [tenant, *arguments.values()]))})"


def gist(result: Json) -> str:
    if "matches" in result:
        return ", ".join(one["employee_id"] for one in result["matches"]) or "nobody"
    if "status" in result:
        return f"{result['status']}, version {result['version']}"
    return told(result.get("proposal_digest", result))
