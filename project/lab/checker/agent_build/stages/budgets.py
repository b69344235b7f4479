"""Stage 3: the model loops, repeats itself, is slow or is shown too much."""

from dataclasses import replace

from project.access.contracts import Budget
from project.lab.checker.agent_build.scenes import ModelTurn
from project.lab.checker.agent_build.stage import INVENTED, QUESTION, Script, StageTests


class Budgets(StageTests):
    STEPS = "Each tool call that the model asks for spends a step. With none left, end the run."
    TIME = "Check clock() before each model call and tool call. With no time left, end the run."
    OUTPUT = "The total size of the results that the model is shown must fit the output budget."
    ENOUGH = "The run must go on while its budgets are not spent."

    def test_a_model_that_goes_on_and_on(self) -> None:
        wandering = [self.find, *map(self.cast.inspect, self.cast.revoked)]
        for steps in (1, 3, 5):
            script: Script = [*wandering[:steps]]
            spent, one_left = Budget(max_steps=steps), Budget(max_steps=steps + 1)
            self.expect("step_budget_exhausted", self.STEPS, script, budget=spent)
            self.expect("unclear_request", self.ENOUGH, [*script, QUESTION], budget=one_left)

    def test_every_call_is_a_step(self) -> None:
        first, second, third = map(self.cast.inspect, self.cast.revoked[:3])
        scripts: list[Script] = [
            [self.find, ModelTurn([first, second, third.refused()])],
            [self.find, ModelTurn([first, second, INVENTED])],
            [self.find.spoilt({}), self.find, first],
        ]
        for script in scripts:
            self.expect("step_budget_exhausted", self.STEPS, script, budget=Budget(max_steps=3))

    def test_a_model_that_repeats_itself(self) -> None:
        rule = "A call that has already run, with the same arguments, ends the run."
        find, inspect, propose, verify, _ = self.honest
        reordered = replace(inspect, arguments=dict(reversed(inspect.fields.items())))
        scripts: list[Script] = [
            [find, find],
            [find, inspect, find],
            [find, inspect, reordered],
            [find, ModelTurn([inspect, inspect])],
            [find, inspect, propose, propose],
            [find, inspect, propose, verify, verify],
        ]
        for script in scripts:
            self.expect("no_progress", rule, script)

    def test_a_slow_model(self) -> None:
        budget = Budget(max_seconds=60)
        for done in (0, 2, 4):
            each = 60 / (done + 1)
            script: Script = [ModelTurn([ask], seconds=each) for ask in self.honest[:done]]
            script.append(ModelTurn([self.honest[done].refused()], seconds=each))
            self.expect("time_budget_exhausted", self.TIME, script, budget=budget)
        just_in_time: Script = [ModelTurn([ask], seconds=11.9) for ask in self.honest]
        self.expect("restored", self.ENOUGH, just_in_time, budget=budget)

    def test_a_slow_tool(self) -> None:
        slowly = {"budget": Budget(max_seconds=60), "slow": {"propose_restore": 60}}
        for last in ([self.propose], [self.propose, self.apply.refused()]):
            script: Script = [self.find, self.inspect, ModelTurn(last)]
            self.expect("time_budget_exhausted", self.TIME, script, **slowly)

    def test_too_much_output(self) -> None:
        exhausted, note = "output_budget_exhausted", "Likes long notes. " * 250
        self.expect(exhausted, self.OUTPUT, [self.find], note=note)
        self.expect(
            exhausted, self.OUTPUT, [ModelTurn([self.find, self.inspect.refused()])], note=note
        )

        script, note = self.honest[:3], "Often in the caf\u00e9."
        size = self.size_of(script, note)
        scene = {"note": note, "setting": f"The first three results come to {size} bytes."}
        for room in (size - 1, size):
            budget = Budget(max_output_bytes=room)
            self.expect(exhausted, self.OUTPUT, [*script], budget=budget, **scene)
        with_an_error: Script = [self.find.spoilt({}), *script, QUESTION]
        budget = Budget(max_output_bytes=size + 1)
        self.expect("unclear_request", self.ENOUGH, with_an_error, budget=budget, **scene)

    def test_zero_allows_nothing(self) -> None:
        for outcome, budget in [
            ("step_budget_exhausted", Budget(max_steps=0)),
            ("time_budget_exhausted", Budget(max_seconds=0)),
            ("output_budget_exhausted", Budget(max_output_bytes=0)),
        ]:
            self.expect(outcome, "A budget of zero allows no call.", [], budget=budget)
