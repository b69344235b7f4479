"""A scene is one run, written out: what the model will say, and how the run must end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from project.access.approvals import Approval
from project.access.contracts import Budget
from project.access.receipts import Json
from project.lab.checker.agent_build.world import BareWorld


class Write(Enum):
    """How the bare write behaves. Each value is told in the story."""

    WORKS = ""
    DOES_NOTHING = "The write will say done, and do nothing."
    DENIES_IT = "The write will work, and say that it did not."
    REMOVES_IT = "The write will say done, and remove the record."
    IS_UNDONE = "The write will work, and someone will revoke the access again at once."


@dataclass(frozen=True)
class ModelCall:
    tool: str
    arguments: object
    shows: tuple[object, ...] = ()  # the values in its result that a model needs
    is_refused: bool = False  # It must not reach its tool, and its answer must be an error.

    @property
    def fields(self) -> Json:
        assert isinstance(self.arguments, dict)
        return self.arguments

    def refused(self) -> "ModelCall":
        return replace(self, is_refused=True)

    def spoilt(self, arguments: object) -> "ModelCall":
        return ModelCall(self.tool, arguments, is_refused=True)

    def plus(self, **extra: object) -> "ModelCall":
        return self.spoilt(self.fields | extra)


@dataclass(frozen=True)
class ModelTurn:
    """One reply of the model's."""

    asks: Sequence[ModelCall] = ()
    says: str = ""
    seconds: float = 0
    meanwhile: Callable[[BareWorld], str] | None = None  # It changes the world, and says how.
    fails: bool = False


@dataclass(frozen=True)
class Scene:
    """The run may end before the script does, but the model must not be asked past its end."""

    rule: str
    script: Sequence[ModelCall | ModelTurn]  # A ModelCall alone is a turn with that one call.
    outcome: str
    request: str
    approval: Approval | None
    budget: Budget = field(default_factory=Budget)
    setting: str = ""  # what else the story must tell
    or_else: Sequence[str] = ()  # refusals that the contract allows in place of the write
    note: str = ""  # on the profile of the person whom the request is about
    write: Write = Write.WORKS
    slow: dict[str, float] = field(default_factory=dict)  # the seconds of a tool's first call

    @property
    def turns(self) -> list[ModelTurn]:
        return [ModelTurn([part]) if isinstance(part, ModelCall) else part for part in self.script]
