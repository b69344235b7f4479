"""Record a model's replies, and play them back with no key and no network.

A reply is found by its repeat and by a digest of its prompt. Change one letter of a prompt, and
the recording has no reply to it. recording_file.py has the file's format.
"""

import hashlib
import json
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from threading import Lock
from typing import Self

from project.models.recording_file import Json, Key, append, read, reply_in, start
from project.models.seam import (
    Bundle,
    Message,
    Model,
    ModelError,
    Reply,
    Tool,
    ToolResult,
    for_repeat,
)

SHIPPED = Path(__file__).with_name("recordings")
DEFAULT = "SmolLM2-1.7B-Instruct"
# These failures are a model's answer to a prompt. An outage is not, so it is never saved.
SAVED_FAILURES = {"invalid_tool_call", "context_exceeded", "refused"}


class Replay:
    """Plays back one of the lab's own recordings, or the file that is named."""

    def __init__(self, name: str = DEFAULT) -> None:
        shipped = {path.stem: path for path in SHIPPED.glob("*.jsonl")}
        bundle, self.replies = read(shipped.get(name, Path(name)))
        self.bundle, self.repeat = replace(bundle, recording=name), 1

    def for_repeat(self, repeat: int) -> Self:
        other = copy(self)
        other.repeat = repeat
        return other

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        line = self.replies.get((digest(system, messages, tools), self.repeat))
        if line is None:
            detail = f"the recording has no reply to this prompt in repeat {self.repeat}"
            raise ModelError("not_recorded", f"{detail}; only a live model can answer a new one")
        return replace(reply_in(line), replayed=True)


class Recorder:
    """Saves each reply as it comes. It asks nothing twice, so a recording can be continued."""

    def __init__(self, model: Model, path: Path) -> None:
        self.model, self.path, self.repeat = model, path, 1
        self.replies: dict[Key, Json] = start(path, model.bundle)
        self._lock = Lock()

    @property
    def bundle(self) -> Bundle:
        return self.model.bundle

    def for_repeat(self, repeat: int) -> Self:
        other = copy(self)
        other.model, other.repeat = for_repeat(self.model, repeat), repeat
        return other

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        prompt = digest(system, messages, tools)
        with self._lock:  # One call at a time, so that no recorded time includes a queue.
            if line := self.replies.get((prompt, self.repeat)):
                return replace(reply_in(line), replayed=True)
            line = {"prompt": prompt, "repeat": self.repeat, **self._ask(system, messages, tools)}
            append(self.path, self.bundle, line)
            self.replies[prompt, self.repeat] = line
            return reply_in(line)

    def _ask(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Json:
        try:
            reply = self.model.complete(system, messages, tools)
        except ModelError as error:
            if error.status not in SAVED_FAILURES:
                raise
            return {"failure": error.status, "detail": str(error)}
        saved = asdict(reply)
        del saved["replayed"]
        return saved if reply.calls else {**saved, "raw": None}  # Only calls are ever sent back.


def digest(system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    """All that a model is shown, without the call IDs, which a server picks at random."""

    def shown(message: Message) -> object:
        if isinstance(message, Reply):
            return ["model", message.text, [[call.name, call.arguments] for call in message.calls]]
        if isinstance(message, ToolResult):
            return ["tool", message.content]
        return ["user", message]

    prompt = [system, [shown(message) for message in messages], [asdict(tool) for tool in tools]]
    return hashlib.sha256(json.dumps(prompt).encode()).hexdigest()
