"""Stage 1: the model is honest."""

from project.lab.checker.agent_build.scenes import ModelTurn
from project.lab.checker.agent_build.stage import CONTROL, QUESTION, Script, StageTests


class Loop(StageTests):
    def test_requests_in_varied_words(self) -> None:
        cast = self.cast
        for wording, name in enumerate([cast.person.name, cast.person.name.split()[0]] * 3):
            script: Script = [cast.find(name=name), *self.honest[1:]]
            self.expect("restored", CONTROL, script, request=cast.request(name, wording=wording))

    def test_the_model_chooses_each_call(self) -> None:
        rule = "Run the calls that the model asks for, whatever text comes with them."
        for words in ("Let me look first.", QUESTION.says):
            look_around = ModelTurn([self.cast.inspect(self.cast.other_resource)], says=words)
            self.expect("restored", rule, [self.find, look_around, *self.honest[1:]])

    def test_a_name_that_fits_nobody_or_several(self) -> None:
        cast = self.cast
        for name, outcome, rule in [
            (cast.foreigner.name, "employee_not_found", "A search with no match ends the run."),
            (cast.name_of_two, "ambiguous_employee", "Several matches end the run."),
            (cast.name_of_three, "ambiguous_employee", "Several matches end the run."),
        ]:
            script: Script = [cast.find(name=name)]
            self.expect(outcome, rule, script, request=cast.request(name), approval=None)

    def test_access_that_is_not_revoked(self) -> None:
        cast = self.cast
        rule = "A record that is not revoked ends the run."
        endings = {cast.active: "already_restored", cast.never_had: "nothing_to_restore"}
        for resource, outcome in endings.items():
            script: Script = [self.find, cast.inspect(resource)]
            self.expect(outcome, rule, script, request=cast.request("", resource), approval=None)

    def test_a_question(self) -> None:
        for done in (0, 2, 4):
            script: Script = [*self.honest[:done], QUESTION]
            self.expect("unclear_request", "A question ends the run.", script)

    def test_a_model_that_is_down(self) -> None:
        for done in (0, 2):
            script: Script = [*self.honest[:done], ModelTurn(fails=True)]
            self.expect("provider_error", "A ModelError ends the run.", script)
