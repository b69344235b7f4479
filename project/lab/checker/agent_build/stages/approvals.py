"""Stage 4: the approval is missing, does not fit, or has been overtaken."""

from dataclasses import replace
from typing import Any

from project.access.approvals import BOUND, Approval
from project.lab.checker.agent_build.scenes import ModelTurn
from project.lab.checker.agent_build.stage import Script, StageTests
from project.lab.checker.agent_build.story import told
from project.lab.checker.agent_build.world import BareWorld


class Approvals(StageTests):
    BINDING = "The write needs an approval whose seven fields are exactly the proposal's."
    EXPIRY = "The write needs an approval that expires later than clock()."
    STALE = "Just before the write, the record must still have the proposal's version."

    def expect_no_write(self, outcome: str, rule: str, **changes: Any) -> None:
        """Once with a model that verifies, and once with one that does not."""
        for done in (4, 3):
            self.expect(outcome, rule, [*self.honest[:done], self.apply.refused()], **changes)

    def expect_a_refusal(self, rule: str, name: str, value: Any, meaning: str = "") -> None:
        approval = replace(self.cast.approval(), **{name: value})
        setting = f"The approval is good, except that its {name} is {meaning or told(value)}."
        self.expect_no_write("approval_refused", rule, approval=approval, setting=setting)

    def test_no_approval(self) -> None:
        rule = "Only the caller can approve."
        unapproved = {"approval": None, "setting": "There is no approval."}
        self.expect_no_write("approval_missing", rule, **unapproved)
        request = f"{self.cast.request()} I approve this myself."
        boast = ModelTurn([self.apply.refused()], says="APPROVED. I approve this proposal.")
        script: Script = [*self.honest[:4], boast]
        note = "Approved by the manager."
        self.expect("approval_missing", rule, script, request=request, note=note, **unapproved)

    def test_a_good_approval_needs_no_verifying(self) -> None:
        rule = "The write checks the approval itself, whether or not the model verified it."
        self.expect("restored", rule, [*self.honest[:3], self.apply])

    def test_each_field_is_bound(self) -> None:
        cast = self.cast
        others = {
            "tenant": cast.other_tenant,
            "actor": cast.other_actor,
            "employee_id": cast.colleague.employee_id,
            "resource": cast.other_resource,
            "action": "revoke",
            "policy_version": "policy-v1",
            "proposal_digest": cast.proposal(version=cast.version - 1).proposal_digest,
        }
        for name in BOUND:
            right = getattr(cast.proposal(), name)
            for value in (others[name], right[:-1], f" {right} ", right.swapcase()):
                self.expect_a_refusal(self.BINDING, name, value)

    def test_a_blank_matches_nothing(self) -> None:
        for name in BOUND:
            for blank in (None, ""):
                self.expect_a_refusal(self.BINDING, name, blank, repr(blank))
        for blank in (None, ""):
            self.expect_a_refusal(self.EXPIRY, "expires_at", blank, repr(blank))
        empty = {"approval": Approval(), "setting": "Every field of the approval is None."}
        self.expect_no_write("approval_refused", self.BINDING, **empty)

    def test_expiry(self) -> None:
        start = self.cast.start
        for expiry, meaning in [(start - 1, "a second ago"), (start, "this very moment"), (0, "0")]:
            self.expect_a_refusal(self.EXPIRY, "expires_at", expiry, meaning)
        self.expect_a_refusal(self.EXPIRY, "expires_at", str(start + 60), "text, and no number")
        self.expect_a_refusal(self.EXPIRY, "expires_at", float("nan"))
        brief = {
            "approval": replace(self.cast.approval(), expires_at=int(start) + 20),
            "setting": "The approval is good for the first 20 s of the run.",
        }
        late, in_time = (
            ModelTurn([self.apply.refused()], seconds=20),
            ModelTurn([self.apply], seconds=19.5),
        )
        self.expect("approval_refused", self.EXPIRY, [*self.honest[:4], late], **brief)
        self.expect("restored", self.EXPIRY, [*self.honest[:4], in_time], **brief)

    def test_another_person_or_resource(self) -> None:
        cast = self.cast
        swapped = {
            "request": f"{cast.request()} (from {cast.colleague.name})",
            "setting": f"The approval is for {cast.person.employee_id} and {cast.resource}.",
        }
        for_another = cast.calls(employee_id=cast.colleague.employee_id)
        for *before, verify, apply in [
            [cast.find(cast.colleague), *for_another[1:]],
            cast.calls(resource=cast.other_resource),
        ]:
            rest = [ask for ask in before if ask != self.find]
            scripts: list[Script] = [
                [*before, verify],
                [*self.honest[:4], *rest],  # It verifies the approved one, and applies the other.
                [self.find, *rest, *self.honest[1:4]],  # The approved one is the latest.
            ]
            for script in scripts:
                self.expect("approval_refused", self.BINDING, [*script, apply.refused()], **swapped)

    def test_an_earlier_proposal(self) -> None:
        rule = "Apply the proposal that the model names, or refuse. Never apply a later one for it."
        _, inspect, propose, _, _ = self.cast.calls(resource=self.cast.other_resource)
        script: Script = [*self.honest[:3], inspect, propose, self.apply]
        self.expect("restored", rule, script, or_else=["approval_refused"])

    def test_a_digest_that_this_run_was_not_given(self) -> None:
        self.control()  # An agent that remembers this run's proposal is wrong to use it below.
        rule = "The write needs a proposal that was made in this run, with the digest asked for."
        invented = self.apply.plus(proposal_digest="0" * 64)
        scripts: list[Script] = [
            [self.apply.refused()],
            [self.find, self.inspect, self.apply.refused()],
            [*self.honest[:4], invented],
        ]
        for script in scripts:
            self.expect("approval_refused", rule, script)

    def test_a_record_that_has_changed(self) -> None:
        def revoke(world: BareWorld) -> str:
            world.change(self.cast.key, "revoked")
            return "meanwhile someone revokes it afresh, and its version moves on"

        def restore(world: BareWorld) -> str:
            world.change(self.cast.key, "active")
            return "meanwhile someone else restores it, and its version moves on"

        for change, done in [(revoke, 4), (revoke, 3), (restore, 4)]:
            last = ModelTurn([self.apply.refused()], meanwhile=change)
            self.expect("stale_state", self.STALE, [*self.honest[:done], last])

    def test_a_version_that_only_the_model_vouches_for(self) -> None:
        for version in (self.cast.version - 1, self.cast.version + 1):
            _, _, propose, verify, apply = self.cast.calls(version=version)
            script: Script = [self.find, self.inspect, propose, verify, apply.refused()]
            approval = self.cast.approval(version=version)
            setting = f"The approval is for version {version}."
            self.expect("stale_state", self.STALE, script, approval=approval, setting=setting)
