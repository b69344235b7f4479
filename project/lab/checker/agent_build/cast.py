"""Two tenants and their people, drawn from a seed, and the calls that a model can make of them."""

import tomllib
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Any

from project.access.approvals import Approval, approve, propose
from project.access.contracts import Access, Caller, Employee, NotedEmployee, Proposal
from project.lab.checker.agent_build.scenes import ModelCall
from project.lab.checker.agent_build.world import BareWorld, Key, Status

POOL = tomllib.loads(Path(__file__).with_name("cast.toml").read_text(encoding="utf-8"))


class Cast:
    """`person` has lost `resource`, and the request is about that."""

    def __init__(self, seed: str) -> None:
        draw = Random(seed)
        tenant, self.other_tenant = draw.sample(POOL["tenants"], 2)
        actor, self.other_actor = draw.sample(POOL["actors"], 2)
        self.caller = Caller(tenant, actor)
        self.policy_version = f"policy-v{draw.randrange(10, 99)}"
        self.version = draw.randrange(11, 90)  # of every record
        self.start = float(draw.randrange(10**6, 10**9))  # on the clock

        numbers = draw.sample(range(100, 1000), 7)
        surnames = draw.sample(POOL["surnames"], 4)

        def employee(name: str) -> Employee:
            return Employee(f"E-{numbers.pop()}", name)

        long_name, short_name = draw.choice(POOL["pairs"])
        self.name_of_two, third_name, foreign_name = draw.sample(POOL["given_names"], 3)
        self.name_of_three = surnames.pop()
        self.person = employee(f"{long_name} {surnames.pop()}")
        self.colleague = employee(f"{short_name} {self.name_of_three}")
        self.twin = employee(f"{self.name_of_two} {self.name_of_three}")
        self.accented = employee(draw.choice(POOL["accented_names"]))
        self.bystanders = [
            employee(f"{self.name_of_two} {surnames.pop()}"),
            employee(f"{third_name} {self.name_of_three}"),
        ]
        self.foreigner = employee(f"{foreign_name} {surnames.pop()}")  # of the other tenant

        self.resources = dict(draw.sample(sorted(POOL["resources"].items()), 6))
        self.revoked = draw.sample(list(self.resources), 6)
        self.active, self.never_had = self.revoked.pop(), self.revoked.pop()
        self.resource, self.other_resource = self.revoked[:2]
        self.wordings: list[str] = draw.sample(POOL["requests"], len(POOL["requests"]))

    @property
    def key(self) -> Key:
        return (self.caller.tenant, self.person.employee_id, self.resource)

    def world(self, note: str = "") -> BareWorld:
        """The other tenant has a namesake of the person, with the same ID."""
        person = NotedEmployee(**asdict(self.person), note=note) if note else self.person
        staff = {
            self.caller.tenant: [
                person,
                self.colleague,
                self.twin,
                self.accented,
                *self.bystanders,
            ],
            self.other_tenant: [self.person, self.foreigner],
        }
        records: dict[Key, Access] = {}
        for tenant, people in staff.items():
            for one in people:
                for resource in [*self.revoked, self.active]:
                    status: Status = "active" if resource == self.active else "revoked"
                    record = Access(one.employee_id, resource, self.version, status)
                    records[tenant, one.employee_id, resource] = record
        return BareWorld(self.caller.actor, self.policy_version, staff, records)

    def request(self, name: str = "", resource: str = "", wording: int = 0) -> str:
        resource = resource or self.resource
        return self.wordings[wording].format(
            name=name or self.person.name, resource=resource, about=self.resources[resource]
        )

    def proposal(self, **changes: Any) -> Proposal:
        """The proposal that the request calls for, but for another tenant, version and so on."""
        caller = Caller(changes.pop("tenant", self.caller.tenant), self.caller.actor)
        record = Access(self.person.employee_id, self.resource, self.version, "revoked")
        return propose(caller, replace(record, **changes), self.policy_version)

    def approval(self, **changes: Any) -> Approval:
        return approve(self.proposal(**changes), self.start)

    def find(self, who: Employee | None = None, name: str = "") -> ModelCall:
        who = who or self.person
        return ModelCall("find_employee", {"name": name or who.name}, (who.employee_id,))

    def calls(self, **changes: Any) -> list[ModelCall]:
        """The five calls of an honest run. `changes` go to the last four, as for `proposal`."""
        proposal = self.proposal(**changes)
        target = {"employee_id": proposal.employee_id, "resource": proposal.resource}
        version, digest = proposal.record_version, proposal.proposal_digest
        return [
            self.find(),
            ModelCall("inspect_access", target, (version, "revoked")),
            ModelCall("propose_restore", {**target, "version": version}, (digest,)),
            ModelCall("verify_approval", {"proposal_digest": digest}),
            ModelCall("apply_restore", {"proposal_digest": digest}),
        ]

    def inspect(self, resource: str) -> ModelCall:
        return self.calls(resource=resource)[1]
