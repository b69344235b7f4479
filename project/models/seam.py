"""The seam: messages and tool declarations go in, and one Reply comes out.

Lesson code knows nothing else about a model, so any provider can stand behind it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Protocol

STAND_IN_NOTICE = (
    "Offline stand-in: fixed rules played the model. This shows the machinery and says"
    " nothing about real models."
)
OFFLINE_NOTICES = {
    "fallible": (
        "Simulation: fixed rules played the model, and made mistakes at assumed rates (garble"
        " {garble_rate}, drop {drop_rate}, overstate {overstate_rate}, miss {miss_rate}; seed"
        " {seed}). The results follow from those rates, and are no finding about real models."
    ),
    "obedient": (
        "Offline obedient model: fixed rules that do whatever a tool's result tells them. This"
        " is the worst case, and no measurement of any real model."
    ),
}
RECORDED_NOTICE = "Recorded: the real model {model} gave these replies, which are played back."
SMALL_MODEL_NOTICE = "It is a small model, and says little about large ones."


@dataclass(frozen=True)
class Bundle:
    """Everything that shaped a reply. A result belongs to all of this, not to the model."""

    provider: str = "offline"
    model: str = "stand-in"
    api: str = "none"
    base_url: str = ""
    max_output_tokens: int = 1024
    temperature: float | None = None
    cap_field: str = ""  # what Chat Completions calls the output cap
    context_window: int | None = None
    timeout: float = 120.0  # for one call, retries included
    retries: int = 2
    reasoning_effort: str | None = None
    recording: str = ""  # the file that the replies are played back from, if they are
    # For the offline fallible model alone
    seed: int | None = None
    garble_rate: float | None = None
    drop_rate: float | None = None
    overstate_rate: float | None = None
    miss_rate: float | None = None

    @property
    def stand_in(self) -> bool:
        return self.provider == "offline"

    @property
    def notice(self) -> str | None:
        if self.stand_in:
            return OFFLINE_NOTICES.get(self.model, STAND_IN_NOTICE).format(**vars(self))
        if not self.recording:
            return None
        notice = RECORDED_NOTICE.format(model=self.model)
        return f"{notice} {SMALL_MODEL_NOTICE}" if self.model.startswith("SmolLM") else notice

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"


def bundle_from(stored: Mapping[str, Any]) -> Bundle:
    """A stored bundle. Settings that it lacks take their defaults, and other keys are ignored."""
    return Bundle(**{f.name: stored[f.name] for f in fields(Bundle) if f.name in stored})


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object  # Whatever the model wrote. It has not been checked.


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    content: str
    is_error: bool = False


class Outcome(StrEnum):
    FINISHED = "finished"
    WANTS_TOOLS = "wants_tools"
    TRUNCATED = "truncated"
    REFUSED = "refused"


@dataclass(frozen=True)
class Usage:
    input_tokens: int | None = None  # None is unknown, which is not zero.
    output_tokens: int | None = None


def total(counts: Sequence[int | None]) -> int | None:
    """A sum with an unknown part is unknown."""
    return None if None in counts else sum(count or 0 for count in counts)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()  # Empty unless the outcome is WANTS_TOOLS.
    outcome: Outcome = Outcome.FINISHED
    usage: Usage = Usage()
    seconds: float = 0.0
    raw: Any = field(default=None, repr=False)  # The provider's own turn, to send back as it came.
    replayed: bool = False  # It came from a recording, so its seconds did not pass here.


Message = str | Reply | ToolResult  # A plain string is the user's.


class ModelError(Exception):
    """There is no usable reply. `status` is the cause in one word."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def require_usable(reply: Reply, bundle: Bundle) -> None:
    """A reply that was cut, refused or blank is no reply."""
    if reply.outcome is Outcome.TRUNCATED:
        advice = "Raise --max-output-tokens: a model's hidden thinking counts toward it."
        if bundle.recording:
            advice = f"The recording was made with a cap of {bundle.max_output_tokens} tokens."
        raise ModelError("truncated", f"The model's reply was cut short. {advice}")
    if reply.outcome is Outcome.REFUSED:
        raise ModelError("refused", "The model refused to reply.")
    if not reply.calls and not reply.text.strip():
        raise ModelError("empty_reply", "The model's reply was blank.")


class Model(Protocol):
    @property
    def bundle(self) -> Bundle: ...

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        """Give the next turn, or raise ModelError."""


def for_repeat(model: Model, repeat: int) -> Model:
    """The model for one repeat of an experiment. Recorded and simulated ones must be told which."""
    told = getattr(model, "for_repeat", None)
    return told(repeat) if told else model
