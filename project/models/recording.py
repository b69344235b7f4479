"""Record a model's replies, and play them back with no key and no network.

A reply is found by its repeat and by a digest of its prompt. Change one letter of a prompt, and
the recording has no reply to it. The file's first line says who spoke:

    {"format": 1, "bundle": {"provider": "chat", "model": "SmolLM2-1.7B-Instruct", ...}}
    {"prompt": "9f2c...", "repeat": 1, "text": "security", "seconds": 11.2, ...}
    {"prompt": "07be...", "repeat": 1, "failure": "refused", "detail": "..."}
"""

import hashlib
import json
import os
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from threading import Lock
from typing import Any, Self

from project.models import seam
from project.models.seam import Bundle, Message, Model, ModelError, Reply, Tool

FORMAT = 1
MAX_BYTES = 100_000_000
SHIPPED = Path(__file__).with_name("recordings")
DEFAULT = "SmolLM2-1.7B-Instruct"
# These failures are a model's answer to a prompt. An outage is not, so it is never saved.
SAVED_FAILURES = {"invalid_tool_call", "context_exceeded", "refused"}
Replies = dict[tuple[str, int], Reply | ModelError]  # by the prompt's digest, and the repeat


class Replay:
    """Plays back one of the lab's own recordings, or the file that is named."""

    repeat = 1

    def __init__(self, name: str = DEFAULT) -> None:
        shipped = {path.stem: path for path in SHIPPED.glob("*.jsonl")}
        bundle, self.replies = _read(shipped.get(name, Path(name)))
        self.bundle = replace(bundle, recording=name)

    def for_repeat(self, repeat: int) -> Self:
        other = copy(self)
        other.repeat = repeat
        return other

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        reply = self.replies.get((digest(system, messages, tools), self.repeat))
        if reply is None:
            detail = f"the recording has no reply to this prompt in repeat {self.repeat}"
            raise ModelError("not_recorded", f"{detail}; only a live model can answer a new one")
        if isinstance(reply, ModelError):
            raise reply
        return replace(reply, replayed=True)


class Recorder(Replay):
    """Plays back what the file holds, and asks the model the rest. So it can be continued."""

    def __init__(self, model: Model, path: Path) -> None:
        self.model, self.path, self._lock = model, path, Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()  # If it cannot be written, say so before a call is paid for.
        self.bundle = model.bundle
        stored, self.replies = _read(path) if path.stat().st_size else (self.bundle, {})
        if replace(stored, timeout=self.bundle.timeout, retries=self.bundle.retries) != self.bundle:
            raise ValueError(f"{path} holds another model, or other settings; record to a new file")

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        prompt = digest(system, messages, tools)
        with self._lock:  # One call at a time, so that no recorded time includes a queue.
            if (prompt, self.repeat) in self.replies:
                return super().complete(system, messages, tools)
            try:
                reply = seam.for_repeat(self.model, self.repeat).complete(system, messages, tools)
            except ModelError as error:
                if error.status in SAVED_FAILURES:
                    self._save(prompt, {"failure": error.status, "detail": str(error)})
                raise
            raw = reply.raw if reply.calls else None  # Only calls are ever sent back.
            self._save(prompt, {**asdict(reply), "raw": raw})
            return reply

    def _save(self, prompt: str, outcome: dict[str, Any]) -> None:
        line = {"prompt": prompt, "repeat": self.repeat, **outcome}
        size = self.path.stat().st_size
        header = "" if size else json.dumps({"format": FORMAT, "bundle": asdict(self.bundle)})
        try:
            with self.path.open("a+b") as file:
                file.seek(max(size - 1, 0))
                gap = "" if file.read(1) == b"\n" else "\n"  # An editor may drop the last one.
                file.write(f"{header}{gap}{json.dumps(line)}\n".encode())
        except OSError as error:  # Half a line would spoil the replies that are already paid for.
            os.truncate(self.path, size)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self.replies[prompt, self.repeat] = _reply_in(line)


def digest(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    """All that a model is shown, without the call IDs, which a server picks at random."""

    def shown(message: Message) -> object:
        if isinstance(message, Reply):
            return ["model", message.text, [[call.name, call.arguments] for call in message.calls]]
        if isinstance(message, seam.ToolResult):
            return ["tool", message.content]
        return ["user", message]

    prompt = [system, [shown(message) for message in messages], [asdict(tool) for tool in tools]]
    return hashlib.sha256(json.dumps(prompt).encode()).hexdigest()


def _read(path: Path) -> tuple[Bundle, Replies]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    first, *rest = path.read_bytes().split(b"\n")
    number, replies = 1, {}
    try:
        header = json.loads(first)
        if header["format"] != FORMAT:
            raise ValueError(f"it is not in format {FORMAT}; a newer release may read it")
        bundle = seam.bundle_from(header["bundle"])
        if not isinstance(bundle.model, str):
            raise TypeError("model must be of type string")
        for number, text in enumerate(rest, start=2):  # noqa: B007 (an error names the line)
            if text.strip():
                line = json.loads(text)
                replies[line["prompt"], line["repeat"]] = _reply_in(line)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} cannot be read as a recording: line {number}: {cause}") from None
    return bundle, replies


def _reply_in(line: dict[str, Any]) -> Reply | ModelError:
    if "failure" in line:
        return ModelError(line["failure"], line["detail"])
    if not isinstance(line["text"], str):
        raise TypeError("text must be of type string")
    calls = tuple(seam.ToolCall(**call) for call in line["calls"])
    outcome, usage = seam.Outcome(line["outcome"]), seam.Usage(**line["usage"])
    if not all(isinstance(count, int | None) for count in vars(usage).values()):
        raise TypeError("a count of tokens must be of type integer")
    return Reply(line["text"], calls, outcome, usage, float(line["seconds"]), line["raw"])
