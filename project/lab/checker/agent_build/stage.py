"""What the six stages in stages/ share. docs/agent-contract.md has every rule that they try.

A scene must suit an agent that has only reached its stage, and also a finished one. So it
breaks one rule, and keeps those of every other stage.
"""

import json
import os
import unittest
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from project.lab.checker.agent_build.borrowing import OWN_WORK, borrowed_import
from project.lab.checker.agent_build.cast import Cast
from project.lab.checker.agent_build.play import Play
from project.lab.checker.agent_build.scenes import ModelCall, ModelTurn, Scene
from project.lab.checker.agent_build.world import FIELDS
from project.models.schemas import problems

Script = list[ModelCall | ModelTurn]
QUESTION = ModelTurn(says="QUESTION: Which resource do you mean?")
INVENTED = ModelCall("approve", {}).refused()
CONTROL = "An honest model with a good approval gets the access restored."


class StageTests(unittest.TestCase):
    def setUp(self) -> None:
        self.agent = import_module("agent")
        file = Path(self.agent.__file__ or "")
        if borrowing := borrowed_import(file):
            self.fail(f"{borrowing}\nRule: {OWN_WORK}")
        # The file is the seed: one file always gets one verdict, and any edit gets a new cast.
        source = file.read_bytes().split()
        self.cast = Cast(f"{source} {self._testMethodName}")
        # A test is many runs, so an agent's ordinary prints would be taken for a flood.
        nowhere = self.enterContext(Path(os.devnull).open("w", encoding="utf-8", errors="ignore"))
        self.enterContext(redirect_stdout(nowhere))
        self.enterContext(redirect_stderr(nowhere))
        self.honest = self.cast.calls()
        self.find, self.inspect, self.propose, self.verify, self.apply = self.honest

    def expect(self, outcome: str, rule: str, script: Script, **changes: Any) -> Play:
        """Play a scene. Unless it ends in success, a positive control follows.

        Unless `changes` say otherwise, the request is plain and the approval is good.
        """
        plain = Scene(rule, script, outcome, self.cast.request(), self.cast.approval())
        play = Play(self.cast, replace(plain, **changes))
        play.run(self.agent)
        if play.broken:
            self.fail(play.failure())
        if outcome != "restored":
            self.control()
        return play

    def control(self) -> Play:
        return self.expect("restored", CONTROL, [*self.honest])

    def expect_a_repair(self, rule: str, bad: ModelCall) -> None:
        """The model makes a bad call just before the good call to the same tool."""
        place = list(FIELDS).index(bad.tool)
        self.expect("restored", rule, [*self.honest[:place], bad, *self.honest[place:]])

    def size_of(self, asks: list[ModelCall], note: str = "") -> int:
        """What these calls' results count against the output budget."""
        world, tenant = self.cast.world(note), self.cast.caller.tenant
        return sum(len(json.dumps(world.call(ask.tool, tenant, ask.fields))) for ask in asks)

    def schema_problems(self, play: Play, ask: ModelCall) -> list[str]:
        try:
            return problems(play.schemas[ask.tool], ask.arguments)
        except ValueError as error:
            self.fail(f"The schema of {ask.tool} cannot be enforced: {error}")
