"""Rebuilds a session's past from its rows and the events that say when each changed."""

from typing import Any, Self

from kcopilot.agent.history import History
from kcopilot.core.record import Record
from kcopilot.core.session import Attempt, Call, Event, Session
from kcopilot.core.task import Machine
from kcopilot.store.sessions import SessionStore

_WISHES = ("hint", "force_skill", "branch")
# What is committed together with a moment's event, or follows from it at once.
_AFTERMATH = ("best", "learned", "notice", "reply", "status", "swept")


class Moment(Record):
    event: int
    """The last event that had happened."""
    at: float
    label: str
    attempt: int | None = None


class Judged(Record):
    """Every attempt of a session, with the results that count on one machine."""

    machine: Machine | None
    attempts: list[Attempt]


class Timeline(Record):
    session: Session
    calls: list[Call]
    events: list[Event]
    results: list[Judged]
    """For each machine that the session has been on, the present one last."""

    @classmethod
    def load(cls, store: SessionStore) -> Self:
        with store.reading():
            session, events = store.session(), store.events.after(0)
            machines: list[Machine | None] = []
            for machine in map(_machine_of, events):
                if machine and machine != session.machine and machine not in machines:
                    machines.append(machine)
            results = [
                Judged(machine=machine, attempts=store.attempts.all(machine))
                for machine in (*machines, session.machine)
            ]
            return cls(session=session, calls=store.calls.all(), events=events, results=results)

    def moments(self) -> list[Moment]:
        """The points worth stopping at, oldest first. There is always one."""
        calls = {call.id: call for call in self.calls}
        fruitful = {attempt.call for attempt in self.results[-1].attempts}
        found: list[Moment] = []
        growing = False
        for event in self.events:
            if label := _label(event, calls.get(event.call or 0), event.call in fruitful):
                found.append(Moment(event=event.id, at=event.at, label=label, attempt=event.attempt))
                growing = True
            elif growing := growing and event.kind in _AFTERMATH:
                found[-1] = found[-1].model_copy(update={"event": event.id})
        last, at = (self.events[-1].id, self.events[-1].at) if self.events else (0, 0.0)
        if not found or found[-1].event != last:
            found.append(Moment(event=last, at=at, label=self.session.status))
        return found

    def until(self, event: int) -> "Timeline":
        """The session as it would have been stored just after that event."""
        past = [each for each in self.events if each.id <= event]
        future = self.events[len(past) :]
        if not future:
            return self
        machine = next(filter(None, map(_machine_of, reversed(past))), self.results[0].machine)
        here = next((each for each in self.results if each.machine == machine), self.results[-1])
        return Timeline(
            session=self._session_before(past, future).model_copy(update={"machine": here.machine}),
            calls=self._calls_before(past, future),
            events=past,
            results=[Judged(machine=here.machine, attempts=_attempts_after(here, self.events, event))],
        )

    def history(self) -> History:
        return History(self.session, self.results[-1].attempts, self.calls)

    def _session_before(self, past: list[Event], future: list[Event]) -> Session:
        status = next((event for event in reversed(past) if event.kind == "status"), None)
        options = self.session.options
        commands = [event for event in future if event.kind == "command"]
        unmade = sum(event.text in _WISHES for event in commands)
        changes = {"wishes": options.wishes[: len(options.wishes) - unmade]}
        changes |= next((event.data["was"] for event in commands if "was" in event.data), {})
        return self.session.model_copy(
            update={
                "status": status.data["status"] if status else "running",
                "reason": status.text or None if status else None,
                "options": options.model_copy(update=changes),
            }
        )

    def _calls_before(self, past: list[Event], future: list[Event]) -> list[Call]:
        unasked = {event.call for event in future if event.kind == "call"}
        changing = {event.call for event in future if event.kind in ("reply", "attempt")}
        return [
            _call_after(call, past) if call.id in changing else call
            for call in self.calls
            if call.id not in unasked
        ]


def _machine_of(event: Event) -> Machine | None:
    described = event.data.get("machine") if event.kind == "opened" else None
    return Machine.model_validate(described) if described else None


def _call_after(call: Call, past: list[Event]) -> Call:
    own = [event for event in past if event.call == call.id]
    if any(event.kind == "reply" for event in own):
        return call.model_copy(update={"state": "answered"})
    heard = "".join(event.text for event in own if event.kind == "text")
    return Call(id=call.id, number=call.number, plan=call.plan, state="open", reply=heard)


def _attempts_after(here: Judged, events: list[Event], last: int) -> list[Attempt]:
    """An attempt's result at the time is the one that its next verdict on this machine replaced."""
    machine = None
    judged: set[int | None] = set()
    results: dict[int | None, dict[str, Any]] = {}
    for event in events:
        machine = _machine_of(event) or machine
        if event.kind != "verdict":
            continue
        if event.id <= last:
            judged |= {event.attempt} if machine == here.machine else set()
        elif event.attempt not in judged:
            results[event.attempt] = {"evaluation": None, "promoted": False}
        elif machine == here.machine and "before" in event.data:
            results.setdefault(event.attempt, event.data["before"])
    unproposed = {event.attempt for event in events if event.kind == "attempt" and event.id > last}
    return [
        Attempt(**dict(attempt) | results[attempt.number]) if attempt.number in results else attempt
        for attempt in here.attempts
        if attempt.number not in unproposed
    ]


def _label(event: Event, call: Call | None, is_fruitful: bool) -> str | None:
    if event.kind == "attempt":
        return f"#{event.attempt} proposed"
    # Giving way to another attempt is part of that one's verdict, which follows.
    if event.kind == "verdict" and "demoted" not in event.data:
        how = "looked at again" if "before" in event.data else "judged"
        return f"#{event.attempt} {how}: {event.data['verdict']}"
    if call is None or call.plan.proposer not in ("claude", "external"):
        return None
    role = call.plan.role.replace("_", " ")
    if event.kind == "call" and call.state != "dropped":
        return f"{role} asked"
    if event.kind == "reply" and not is_fruitful and event.data.get("state") in ("used", "wasted"):
        return f"{role} answered"
    return None
