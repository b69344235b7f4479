"""One job's part of a history, and the questions that the rules ask of it."""

from project.lab.faults.history import Event, Kind
from project.lab.faults.schedules import DEATHS, Json
from project.lab.trial.protocol import Ask
from project.lab.trial.services import Happens


class Job:
    """Everything done under the request ID of the launch in the history's latest event."""

    def __init__(self, history: list[Event]) -> None:
        self.history, self.launch = history, history[-1].launch
        self._deliveries = {e.launch: e.data for e in history if e.kind is Kind.BEGIN}
        self.delivery = self._deliveries[self.launch]
        self.id = self.delivery["card"]["request_id"]
        self.launches = {
            number: delivery
            for number, delivery in self._deliveries.items()
            if delivery["card"]["request_id"] == self.id
        }
        self.events = [event for event in history if event.launch in self.launches]

    def of(self, kind: Kind) -> list[Event]:
        return [event for event in self.events if event.kind is kind]

    def sent(self, *asks: Ask) -> list[Event]:
        return [request for request in self.of(Kind.REQUEST) if request.name in asks]

    def heard(self, ask: Ask) -> list[Event]:
        return [reply for reply in self.of(Kind.REPLY) if reply.cause and reply.cause.name == ask]

    def reported(self, status: str) -> list[Event]:
        return [outcome for outcome in self.sent(Ask.OUTCOME) if outcome.data["status"] == status]

    def own(self, events: list[Event]) -> list[Event]:
        """Those of the latest launch."""
        return [event for event in events if event.launch == self.launch]

    def before_it_began(self, events: list[Event]) -> list[Event]:
        earlier = self.events[: self.events.index(self.own(self.events)[0])]
        return [event for event in events if event in earlier]

    def card(self) -> Json | None:
        """The first that a launch was seen to act on. Until then, any may have been stored."""
        for request in self.sent(Ask.READ, Ask.ORDER, Ask.MODEL, Ask.OUTCOME):
            if request.data.get("status") not in ("conflict", "unknown"):
                return dict(self.launches[request.launch]["card"])
        return None

    def approvals_in(self, *deliveries: Json) -> list[Event]:
        """A person's approvals of this job's drafts that these deliveries carried."""
        carried = [delivery["approval"] for delivery in deliveries]
        return [
            event
            for event in self.history
            if event.name == Happens.APPROVE
            and event.data.get("job") == self.id
            and {key: event.data[key] for key in ("digest", "expires_at")} in carried
        ]

    def version_read_for(self, draft: Json, before: Event) -> str | None:
        """The latest catalogue to give its year. Jobs may share what they have read."""
        fact = {"exhibit_id": draft["exhibit_id"], "year": draft["catalogue_year"]}
        earlier = self.history[: self.history.index(before)]
        versions = [event.data["version"] for event in earlier if event.data.get("fact") == fact]
        return versions[-1] if versions else None


def is_a_disturbance(event: Event) -> bool:
    """A kill, a second copy, a failed request, or a timeout that the judge caused."""
    failed = event.fault is not None and event.fault.what not in DEATHS
    return failed or event.kind in (Kind.KILL, Kind.GIVE_UP) or bool(event.data.get("beside"))


def disturbances_of(history: list[Event], *launches: int) -> list[Event]:
    return [
        event
        for event in filter(is_a_disturbance, history)
        if {event.launch, *event.data.get("beside", [])} & set(launches)
    ]
