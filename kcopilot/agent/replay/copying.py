"""Stores a timeline as a new session."""

from collections.abc import Callable

from kcopilot.agent.replay.timeline import Timeline
from kcopilot.core.session import Briefing, SessionOptions
from kcopilot.store.archive import restore_event
from kcopilot.store.memory import Connection
from kcopilot.store.sessions import SessionStore, create_session


def store_copy(
    db: Connection, timeline: Timeline, briefing: Callable[[int], Briefing], options: SessionOptions
) -> SessionStore:
    """Inside the caller's transaction. The copy never writes to the original's `--out` file."""
    session = timeline.session
    copy = SessionStore(db, create_session(db, session.task, options.model_copy(update={"out": None})))
    if session.machine and session.spec:
        copy.set_machine(session.machine, session.spec)
    ids: dict[int | None, int] = {}
    for call in timeline.calls:
        ids[call.id] = copy.calls.open(briefing(call.id)).id
        copy.calls.update(call, id=ids[call.id])
    for attempt in timeline.results[-1].attempts:
        copy.attempts.add(attempt.model_copy(update={"call": ids[attempt.call]}))
    for judged in timeline.results:
        for attempt in judged.attempts:
            if attempt.evaluation and judged.machine:
                copy.attempts.judge(
                    attempt.number,
                    attempt.evaluation,
                    judged.machine,
                    options.judge.precision,
                    promoted=attempt.promoted,
                )
    for event in timeline.events:
        restore_event(db, copy.id, event.model_copy(update={"call": ids.get(event.call)}))
    return copy
