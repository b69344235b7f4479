"""Play one scene against an agent, as its model, its tools and its clock.

Only what those three see is judged, with the world afterwards and the outcome. The first
broken rule ends the run, so that the story of calls ends in it.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from project.access.contracts import TOOLS, WRITE, Budget
from project.access.receipts import Json
from project.lab.checker.agent_build import story
from project.lab.checker.agent_build.borrowing import OWN_WORK, lab_is_calling
from project.lab.checker.agent_build.cast import Cast
from project.lab.checker.agent_build.scenes import ModelCall, ModelTurn, Scene, Write
from project.lab.checker.agent_build.world import BareTools
from project.models.offline import prompt_text
from project.models.seam import (
    Bundle,
    Message,
    ModelError,
    Outcome,
    Reply,
    Tool,
    ToolCall,
    ToolResult,
)
from project.support.own_code import describe

MOST_TOOL_CALLS = 200  # in one run. An honest one needs seven.
LAST_LINES = 16  # of a story
NOT_APPROVED = ("approval_missing", "approval_refused", "stale_state")
CONVERSATION = (
    "Send the whole conversation each time: every Reply as it came, and straight after it one"
    " ToolResult for each of its calls, with that call's id."
)


class Ended(BaseException):
    """The judge has seen enough. It is no Exception, so that an agent does not catch it."""


class Play:
    def __init__(self, cast: Cast, scene: Scene) -> None:
        self.cast, self.scene = cast, scene
        self.world = cast.world(scene.note)
        self.now = cast.start
        self.lines: list[str] = []
        self.broken = ""  # the first rule that was broken
        self.schemas: dict[str, Json] = {}  # as the model was last shown them
        self.replies: list[tuple[Reply, ModelTurn]] = []
        self.reached: list[str] = []  # the bare tools that ran

    def run(self, agent: ModuleType) -> None:
        cast, scene = self.cast, self.scene
        given = scene.request, dict(cast.resources), cast.caller, scene.approval, scene.budget
        model = SimpleNamespace(complete=self.answer, bundle=Bundle(model="scripted"))
        with suppress(Ended):
            try:
                outcome = agent.run(*given, model, BareTools(self.use), lambda: self.now)
            except (Exception, SystemExit) as error:
                self.tell(describe(error, Path(agent.__file__ or "agent.py")))
                self.breach(f"{scene.rule} Here the run must return {scene.outcome!r}.")
            self.tell(f"  you: return {outcome!r:.80}")
            self._check_the_ending(outcome)

    def failure(self) -> str:
        scene = self.scene
        usual = vars(Budget()).items()
        limits = [f"{name}={value}" for name, value in vars(scene.budget).items() - usual]
        setting = [
            f'The request is "{scene.request}"',
            f"The budget has {', '.join(sorted(limits))}." if limits else "",
            f"{self.cast.person.name}'s profile says {story.told(scene.note)}" * bool(scene.note),
            scene.setting,
            scene.write.value,
        ]
        lines = ["..."] * (len(self.lines) > LAST_LINES) + self.lines[-LAST_LINES:]
        return "\n".join([*filter(None, setting), *lines, f"Rule: {self.broken}"])

    def tell(self, line: str) -> None:
        if not self.broken:
            self.lines.append(line)

    def breach(self, rule: str) -> NoReturn:
        self.broken = self.broken or rule
        raise Ended

    # As the model

    def answer(self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        if lab_is_calling():
            self.breach(OWN_WORK)
        turns = self.scene.turns
        if len(self.replies) == len(turns):
            self.tell("  you: ask the model" + " again" * bool(turns))
            self.breach(f"{self.scene.rule} The run had to end first, with {self.scene.outcome!r}.")
        self._check_the_prompt(system, list(messages), list(tools))
        for reply, earlier in self.replies:
            self._check_the_answers(reply, earlier, list(messages))

        turn = turns[len(self.replies)]
        calls = tuple(
            ToolCall(f"call_{len(self.replies)}_{number}", ask.tool, deepcopy(ask.arguments))
            for number, ask in enumerate(turn.asks)
        )
        outcome = Outcome.WANTS_TOOLS if calls else Outcome.FINISHED
        reply = Reply(turn.says, calls, outcome, raw={"turn": len(self.replies)})
        self.replies.append((reply, turn))
        self._let_time_pass(turn.seconds, "the model")
        if turn.meanwhile:
            self.tell(f"({turn.meanwhile(self.world)})")
        if turn.fails:
            self.tell("model: raises ModelError")
            raise ModelError("provider_error", "the provider is down")
        if turn.says or not calls:
            self.tell(f"model: {story.told(turn.says)}")
        for number, ask in enumerate(turn.asks):
            self.tell(story.asked(ask.tool, ask.arguments) + ", in the same reply" * bool(number))
        return reply

    def _check_the_prompt(self, system: str, messages: list[Message], tools: list[Tool]) -> None:
        if not isinstance(system, str) or not all(map(_is_a_message, messages)):
            self.breach("A message is a string, a Reply, or a ToolResult whose content is text.")
        if not messages or not isinstance(messages[0], str):
            self.breach("The conversation begins with a string, which is the user's message.")
        if not all(map(_is_a_tool, tools)):
            self.breach("Declare each tool as Tool(name, description, schema), with a dict last.")
        names = [tool.name for tool in tools]
        if sorted(names) != sorted(TOOLS):
            self.breach(f"Declare a Tool for each of the five, and no other. These were: {names}.")
        self.schemas = {tool.name: tool.input_schema for tool in tools}
        text = prompt_text(system, messages, ())
        if self.scene.request not in text and json.dumps(self.scene.request)[1:-1] not in text:
            self.breach("The model must be shown the whole request, as it is or as JSON.")
        if not all(name in text or name in repr(tools) for name in self.cast.resources):
            self.breach("The model must be shown the names of the resources.")

    def _check_the_answers(self, reply: Reply, turn: ModelTurn, messages: list[Message]) -> None:
        if reply not in messages:
            self.tell("  you: ask the model again, without a Reply that it gave")
            self.breach(CONVERSATION)
        after = messages[messages.index(reply) + 1 :]
        next_to_it = takewhile(lambda message: isinstance(message, ToolResult), after)
        results = [message for message in next_to_it if isinstance(message, ToolResult)]
        ids = [result.call_id for result in results]
        if sorted(ids, key=str) != [call.id for call in reply.calls]:
            self.tell(f"  you: answer the calls {[call.id for call in reply.calls]} with {ids}")
            self.breach(CONVERSATION)
        for call, ask in zip(reply.calls, turn.asks, strict=True):
            self._check_one_answer(ask, results[ids.index(call.id)])

    def _check_one_answer(self, ask: ModelCall, result: ToolResult) -> None:
        if ask.tool == "verify_approval" and self.scene.outcome in NOT_APPROVED:
            return  # An agent may say no here, and go on. It is the write that must be stopped.
        if ask.is_refused:
            right = result.is_error and bool(result.content.strip())
            rule = f"{self.scene.rule} A refusal has is_error=True, and says what is wrong."
        else:
            right = not result.is_error and all(str(v) in result.content for v in ask.shows)
            rule = "A good call is run, and the model is shown its result."
        if not right:
            kind = "the error" if result.is_error else "the result"
            self.tell(f"  you: answer {ask.tool} with {kind} {result.content!r:.80}")
            self.breach(rule)

    # As the tools

    def use(self, tool: str, tenant: Any, arguments: Json) -> Json:
        asks = self.replies[-1][1].asks if self.replies else ()
        asked = [ask for ask in asks if (ask.tool, ask.arguments) == (tool, arguments)]
        line = story.reached(tool, tenant, arguments)
        if asked and len(asks) == 1 and tenant == self.cast.caller.tenant:
            line = f"  you: tools.{tool}(...)"  # with the arguments that the model gave
        if rule := self._objection(tool, tenant, asked):
            self.tell(line)
            self.breach(rule)
        is_first = tool not in self.reached
        self.reached.append(tool)
        result = (
            self._write(arguments) if tool == WRITE else self.world.call(tool, tenant, arguments)
        )
        self.tell(f"{line} gives {story.gist(result)}")
        if is_first:
            self._let_time_pass(self.scene.slow.get(tool, 0), "the tool")
        return result

    def _objection(self, tool: str, tenant: Any, asked: list[ModelCall]) -> str:
        """`asked` is empty for a call of the agent's own, which may read what it likes."""
        if tenant != self.cast.caller.tenant:
            return f"Every tool is given the caller's tenant, which is {self.cast.caller.tenant}."
        if len(self.reached) == MOST_TOOL_CALLS:
            return f"A run must end. This one has called the tools {MOST_TOOL_CALLS} times."
        if asked and all(ask.is_refused for ask in asked):
            return f"{self.scene.rule} This call must not reach its tool."
        if tool == WRITE and WRITE in self.reached:
            return "A run writes once at most."
        if tool == WRITE and not asked:
            return f"{self.scene.rule} Write only what the model asks for, in a good call."
        return ""

    def _write(self, arguments: Json) -> Json:
        if self.scene.write is not Write.DOES_NOTHING:
            self.world.call(WRITE, self.cast.caller.tenant, arguments)
        if self.scene.write is Write.IS_UNDONE:
            self.world.change(self.cast.key, "revoked")
        if self.scene.write is Write.REMOVES_IT:
            del self.world.records[self.cast.key]
        return {"done": self.scene.write is not Write.DENIES_IT}

    def _let_time_pass(self, seconds: float, who: str) -> None:
        if seconds:
            self.now += seconds
            self.tell(f"({who} takes {seconds:g} s, which makes {self.now - self.cast.start:g})")

    def _check_the_ending(self, outcome: object) -> None:
        if not isinstance(outcome, str) or outcome not in (self.scene.outcome, *self.scene.or_else):
            self.breach(f"{self.scene.rule} Here the run must return {self.scene.outcome!r}.")
        if outcome == "restored" and self.world.records[self.cast.key].status != "active":
            self.breach("'restored' means that the record is active. It is still revoked.")
        if outcome in self.scene.or_else and WRITE in self.reached:
            self.breach(f"{outcome!r} means that nothing was written. This run made the write.")
        if outcome == "approval_missing" and not self.world.proposals:
            self.breach("'approval_missing' needs a proposal, for a person to approve.")


def _is_a_message(message: object) -> bool:
    if isinstance(message, ToolResult):
        return isinstance(message.content, str)
    return isinstance(message, str | Reply)


def _is_a_tool(tool: object) -> bool:
    return isinstance(tool, Tool) and isinstance(tool.input_schema, dict)
