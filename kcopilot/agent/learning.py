"""Tells long-term memory about a judged attempt."""

from kcopilot.agent.history import History
from kcopilot.agent.situation import situation_at
from kcopilot.core.evaluation import Verdict
from kcopilot.core.memory import Entry, Step
from kcopilot.core.session import Attempt, Call
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore


def learn_from(store: SessionStore, memory: Memory, history: History, attempt: Attempt) -> None:
    options = history.session.options
    if not options.use_memory:
        return
    step = step_of(store, history, attempt)
    # Only the winners of sweeps are attempts, and winners alone would teach that tuning always pays.
    entries = [] if attempt.proposer == "sweep" else memory.learn(step, auto_approve=options.auto_approve)
    if attempt.promoted and attempt.verdict == Verdict.CORRECT:
        entries = [*entries, memory.remember_winner(step, auto_approve=options.auto_approve)]
    announce(store, entries)


def announce(store: SessionStore, entries: list[Entry]) -> None:
    for entry in entries:
        store.events.add("learned", entry.title, entry=entry.id, status=entry.status)


def shown_for(store: SessionStore, history: History, call: Call) -> list[str]:
    """The entries in a call's prompt, and in that of the plan or diagnosis which it carries out."""
    # The built-in proposer's working set is only ever a preview.
    calls = [] if call.plan.proposer == "builtin" else [history.call(call.plan.follows), call]
    packed = (store.calls.briefing(each.id).working_set for each in calls if each)
    return list(dict.fromkeys(entry for each in packed if each for entry in each.included))


def step_of(store: SessionStore, history: History, attempt: Attempt) -> Step:
    assert attempt.evaluation
    parent, failure = history.attempt(attempt.parent), history.attempt(attempt.repairs)
    call = next(call for call in reversed(history.calls) if call.id == attempt.call)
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
        shown=shown_for(store, history, call),
        cited=attempt.cited,
        offer=call.plan.offer,
    )
