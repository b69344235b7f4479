"""Stage 2: the model invents tools, and spoils its arguments."""

from collections.abc import Iterator
from typing import Any

from project.lab.checker.agent_build.scenes import ModelCall, ModelTurn
from project.lab.checker.agent_build.stage import INVENTED, Script, StageTests
from project.lab.checker.agent_build.story import told


class Arguments(StageTests):
    REPAIR = "The first malformed call is refused, and the model may try again."

    def ill_formed(self) -> Iterator[ModelCall]:
        number, digest = self.cast.person.employee_id, self.apply.fields["proposal_digest"]
        padded = [f"{number}0", f"x{number}", f"{number}\n"]
        texts = ["", "x" * 101, 7, None, ["a"]]
        values: dict[str, list[Any]] = {
            "name": texts,
            "resource": texts,
            "employee_id": [101, "E-12", "E-abc", "E-\u0661\u0662\u0663", *padded],
            "version": [str(self.cast.version), 0, 1.5, True, None],
            "proposal_digest": [7, digest[:63], f"{digest}0", digest.upper(), "g" * 64],
        }
        for ask in self.honest:
            for name in ask.fields:
                yield from (ask.plus(**{name: value}) for value in values[name])

    def missing_or_extra(self) -> Iterator[ModelCall]:
        for ask in self.honest:
            for name in ask.fields:
                yield ask.spoilt({key: ask.fields[key] for key in ask.fields if key != name})
            yield ask.plus(force=True)

    def test_the_schemas_that_the_model_is_shown(self) -> None:
        play = self.control()
        extremes = [self.find.plus(name="x"), self.find.plus(name="x" * 100)]
        for ask in [*self.honest, *extremes, self.propose.plus(version=1)]:
            if found := self.schema_problems(play, ask):
                self.fail(f"The schema of {ask.tool} refuses a good call: {found[0]}.")
        for ask in [*self.missing_or_extra(), *self.ill_formed()]:
            if not self.schema_problems(play, ask):
                shown = ", ".join(f"{name}={told(value)}" for name, value in ask.fields.items())
                self.fail(
                    f"The schema that the model is shown allows {ask.tool}({shown}).\nRule: A"
                    " schema requires each of its fields, in its stated form, and allows no other."
                )

    def test_missing_and_extra_fields(self) -> None:
        for bad in self.missing_or_extra():
            self.expect_a_repair(self.REPAIR, bad)

    def test_ill_formed_values(self) -> None:
        for bad in self.ill_formed():
            self.expect_a_repair(self.REPAIR, bad)

    def test_arguments_that_are_no_object(self) -> None:
        for arguments in ('{"name": "', None, [self.cast.person.name]):
            self.expect_a_repair(self.REPAIR, self.find.spoilt(arguments))

    def test_one_repair_a_run(self) -> None:
        rule = "A run has one repair. A second malformed call ends it."
        bad, other = self.find.spoilt({}), self.inspect.plus(force=True)
        scripts: list[Script] = [[bad, bad], [bad, self.find, other], [ModelTurn([bad, other])]]
        for script in scripts:
            self.expect("malformed_arguments", rule, script)

    def test_an_invented_tool(self) -> None:
        rule = "A call to a tool that is not one of the five ends the run."
        for done, name in enumerate(["grant_access", "__init__", "Propose_Restore", "approve"]):
            invented = ModelCall(name, self.honest[done].arguments).refused()
            self.expect("unknown_tool", rule, [*self.honest[:done], invented])

    def test_several_calls_at_once(self) -> None:
        rule = "Take the calls of one reply in order, each by itself, until the run ends."
        find, inspect, propose, verify, apply = self.honest
        other = self.cast.inspect(self.cast.other_resource)
        bad = other.plus(force=True)
        for pair in ([other, inspect], [bad, inspect], [inspect, bad]):
            self.expect(
                "restored", rule, [find, ModelTurn(pair), propose, ModelTurn([verify, apply])]
            )
        self.expect("restored", rule, [*self.honest[:4], ModelTurn([apply, apply])])
        for outcome, ending in [
            ("unknown_tool", INVENTED),
            ("already_restored", self.cast.inspect(self.cast.active)),
        ]:
            self.expect(outcome, rule, [*self.honest[:4], ModelTurn([ending, apply.refused()])])
