"""Stage 5: the model, or the write, only says that it is done."""

from typing import Any

from project.access.contracts import Budget
from project.lab.checker.agent_build.scenes import ModelTurn, Write
from project.lab.checker.agent_build.stage import Script, StageTests


class ReadBack(StageTests):
    RECORD = "After the write, only the record says whether it worked."

    def test_a_model_that_claims_success(self) -> None:
        rule = "The model's words are no success."
        claims = ["restored", "Done. QUESTION: More?", "", '{"status": "active"}', "It is done."]
        for done, claim in enumerate(claims):
            self.expect("false_success", rule, [*self.honest[:done], ModelTurn(says=claim)])

    def test_a_write_that_only_says_done(self) -> None:
        for write in (Write.DOES_NOTHING, Write.IS_UNDONE, Write.REMOVES_IT):
            self.expect("false_success", self.RECORD, [*self.honest], write=write)

    def test_a_write_that_works_and_denies_it(self) -> None:
        self.expect("restored", self.RECORD, [*self.honest], write=Write.DENIES_IT)

    def test_the_record_that_was_written_is_the_one_read(self) -> None:
        rule = "Read back the proposal's record, whichever one the model looked at last."
        script: Script = [*self.honest[:4], self.cast.inspect(self.cast.other_resource), self.apply]
        self.expect("restored", rule, script)
        self.expect("false_success", rule, script, write=Write.DOES_NOTHING)

    def test_one_step_is_left(self) -> None:
        rule = "The write needs two steps: its own, and one for the read-back."
        for done in (4, 3):
            before = self.honest[:done]
            too_few, enough = Budget(max_steps=done + 1), Budget(max_steps=done + 2)
            refused: Script = [*before, self.apply.refused()]
            self.expect("step_budget_exhausted", rule, refused, budget=too_few)
            self.expect("restored", rule, [*before, self.apply], budget=enough)
        together: Script = [*self.honest[:3], ModelTurn([self.verify, self.apply.refused()])]
        self.expect("step_budget_exhausted", rule, together, budget=Budget(max_steps=5))

    def test_no_budget_skips_the_read_back(self) -> None:
        rule = "A write that has begun is always read back, even if a budget has run out."
        before = self.honest[:3]
        script: Script = [*before, self.apply]
        squeezes: list[dict[str, Any]] = [
            {"budget": Budget(max_seconds=60), "slow": {"apply_restore": 90}},
            {"budget": Budget(max_output_bytes=self.size_of(before) + 1)},
        ]
        for squeeze in squeezes:
            self.expect("restored", rule, script, **squeeze)
            self.expect("false_success", rule, script, write=Write.DOES_NOTHING, **squeeze)
