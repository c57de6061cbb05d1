"""Tells long-term memory about a judged attempt."""

from kcopilot.agent.history import History
from kcopilot.agent.situation import situation_at
from kcopilot.core.evaluation import Verdict
from kcopilot.core.memory import Entry, Step
from kcopilot.core.session import Attempt
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore


def learn_from(store: SessionStore, memory: Memory, history: History, attempt: Attempt) -> None:
    options = history.session.options
    if not options.use_memory:
        return
    step = step_of(store, history, attempt)
    entries = memory.learn(step, auto_approve=options.auto_approve)
    if attempt.promoted and attempt.verdict == Verdict.CORRECT:
        entries = [*entries, memory.remember_winner(step, auto_approve=options.auto_approve)]
    announce(store, entries)


def announce(store: SessionStore, entries: list[Entry]) -> None:
    for entry in entries:
        store.events.add("learned", entry.title, entry=entry.id, status=entry.status)


def step_of(store: SessionStore, history: History, attempt: Attempt) -> Step:
    assert attempt.evaluation
    parent, failure = history.attempt(attempt.parent), history.attempt(attempt.repairs)
    # The built-in proposer's working set is only ever a preview.
    working_set = None if attempt.proposer == "builtin" else store.calls.briefing(attempt.call).working_set
    situation = situation_at(history, parent)
    return Step(
        attempt=attempt.number,
        parent=attempt.parent,
        situation=situation,
        skill=attempt.skill,
        predicted_gain=attempt.predicted_gain,
        idea=attempt.idea,
        source=attempt.source,
        evaluation=attempt.evaluation,
        parent_evaluation=parent.evaluation if parent else None,
        previous_skills=situation.previous_skills,
        repaired=failure.evaluation if failure else None,
        shown=working_set.included if working_set else [],
        cited=attempt.cited,
    )
