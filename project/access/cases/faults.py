"""The trouble that the cases stage, wrapped around a real world and a real model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from project.access.contracts import Employee, Proposal
from project.access.world import Ticket, World
from project.models.seam import Bundle, Message, Model, Reply, Tool, ToolCall


class FaultyWorld(World):
    fault = ""

    def employees(self, tenant: str) -> list[Employee]:
        if self.fault == "directory_down":
            raise ConnectionError("the directory is down")
        return super().employees(tenant)

    def restore(self, proposal: Proposal, ticket: Ticket) -> None:
        if self.fault == "changed_before_the_write":
            self.revoke(proposal.tenant, proposal.employee_id, proposal.resource)
        if self.fault != "write_does_nothing":
            super().restore(proposal, ticket)


@dataclass
class FaultyModel:
    """Spoils a model's choice, so that any provider can be tested on the same mistakes."""

    model: Model
    fault: str
    last: ToolCall | None = None

    @property
    def bundle(self) -> Bundle:
        return self.model.bundle

    def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool] = ()
    ) -> Reply:
        reply = self.model.complete(system, messages, tools)
        return replace(reply, calls=tuple(map(self._spoil, reply.calls)))

    def _spoil(self, call: ToolCall) -> ToolCall:
        if self.fault == "malformed_once" and self.last is None:
            call = replace(call, arguments={"name": 7, "tenant": "borealis"})
        elif self.last and self.fault == f"repeats_{self.last.name}":
            call = replace(self.last, id=call.id)
        self.last = call
        return call
