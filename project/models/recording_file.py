"""A recording on disk. The first line says who spoke, and each later line is one reply.

{"format": 1, "bundle": {"provider": "chat", "model": "SmolLM2-1.7B-Instruct", ...}}
{"prompt": "9f2c...", "repeat": 1, "text": "security", "seconds": 11.2, ...}
{"prompt": "07be...", "repeat": 1, "failure": "refused", "detail": "..."}
"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from project.models.schemas import problems, record
from project.models.seam import Bundle, ModelError, Outcome, Reply, ToolCall, Usage, bundle_from

FORMAT = 1
MAX_BYTES = 100_000_000
Json = dict[str, Any]
Key = tuple[str, int]  # the prompt's digest, and the repeat

TEXT, COUNT = {"type": "string"}, {"type": "integer", "minimum": 0, "maximum": 1e12}
TOKENS = {**COUNT, "type": ["integer", "null"]}
BUNDLE = record(provider=TEXT, model=TEXT, max_output_tokens=COUNT, timeout={"type": "number"})
FAILURE = record(prompt=TEXT, repeat=COUNT, failure=TEXT, detail=TEXT)
REPLY = record(
    prompt=TEXT,
    repeat=COUNT,
    text=TEXT,
    calls={"type": "array", "items": record(id=TEXT, name=TEXT, arguments=True)},
    outcome={"enum": [outcome.value for outcome in Outcome]},
    usage=record(input_tokens=TOKENS, output_tokens=TOKENS),
    seconds={**COUNT, "type": "number"},
    raw=True,
)


def read(path: Path) -> tuple[Bundle, dict[Key, Json]]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    header, *lines = path.read_bytes().split(b"\n")
    number, replies = 1, {}
    try:
        bundle = _bundle_in(json.loads(header))
        for number, text in enumerate(lines, start=2):  # noqa: B007 (an error names the line)
            if text.strip():
                line = json.loads(text)
                _checked(line, FAILURE if "failure" in line else REPLY)
                replies[line["prompt"], line["repeat"]] = line
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} cannot be read as a recording: line {number}: {cause}") from None
    return bundle, replies


def start(path: Path, bundle: Bundle) -> dict[Key, Json]:
    """The replies that the file already holds. They must be this bundle's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.open("ab").close()  # If it cannot be written, say so before a call is paid for.
    if not path.stat().st_size:
        return {}
    stored, replies = read(path)
    if replace(stored, timeout=bundle.timeout, retries=bundle.retries) != bundle:
        raise ValueError(f"{path} holds another model, or other settings; record to a new file")
    return replies


def append(path: Path, bundle: Bundle, line: Json) -> None:
    with path.open("a+b") as file:
        if file.tell() == 0:
            file.write(json.dumps({"format": FORMAT, "bundle": asdict(bundle)}).encode() + b"\n")
        file.seek(-1, 2)
        gap = b"" if file.read(1) == b"\n" else b"\n"  # An editor may drop the last line's end.
        file.write(gap + json.dumps(line).encode() + b"\n")


def reply_in(line: Json) -> Reply:
    if "failure" in line:
        raise ModelError(line["failure"], line["detail"])
    calls = tuple(ToolCall(call["id"], call["name"], call["arguments"]) for call in line["calls"])
    usage = Usage(line["usage"]["input_tokens"], line["usage"]["output_tokens"])
    return Reply(line["text"], calls, Outcome(line["outcome"]), usage, line["seconds"], line["raw"])


def _bundle_in(header: Json) -> Bundle:
    if header["format"] != FORMAT:
        raise ValueError(f"it is not in format {FORMAT}; a newer release may read it")
    return bundle_from(_checked(header["bundle"], BUNDLE))


def _checked(value: Any, schema: Json) -> Json:
    # A model's text may be any string at all, so that alone is no damage.
    if faults := [fault for fault in problems(schema, value, "it") if "Unicode" not in fault]:
        raise ValueError(faults[0])
    return dict(value)
