"""Turns a stored reply into an attempt, a critique or a wasted step."""

from kcopilot.agent.asking import CUT_OFF, holds_a_candidate
from kcopilot.agent.history import History
from kcopilot.agent.learning import announce
from kcopilot.agent.situation import situation_at
from kcopilot.analysis.features import fingerprint
from kcopilot.core.errors import UserError
from kcopilot.core.session import CRITICS, Attempt, Call
from kcopilot.memory.memory import Memory
from kcopilot.proposers.replies import Proposal, read_proposal
from kcopilot.store.sessions import SessionStore


def read_reply(store: SessionStore, memory: Memory, history: History, call: Call) -> Attempt | None:
    """Inside the caller's transaction. Raises UserError when the reply holds nothing that was asked for."""
    cut_off = call.note == CUT_OFF
    proposal = None if cut_off and not holds_a_candidate(call.reply) else read_proposal(call.reply)
    attempt = None
    if proposal:
        if twin := history.tried.get(fingerprint(proposal.source)):
            waste(store, call, f"The candidate repeats attempt #{twin}, so it was not evaluated again.")
            return None
        attempt = _attempt(store, history, call, proposal)
        store.attempts.add(attempt)
        store.events.add("attempt", attempt.idea, attempt=attempt.number, call=call.id)
    elif cut_off:
        raise UserError(CUT_OFF, "If that recurs, raise the max_tokens setting or --max-cost.")
    elif call.plan.role not in CRITICS:
        raise UserError(
            "The reply holds no whole candidate.",
            "Give a Python file that defines ModelNew, bare or in one closed code block.",
        )
    elif not call.reply.strip():
        raise UserError("The reply is empty.", "Answer the prompt's questions in a few lines.")
    elif call.plan.role == CRITICS[-1]:
        situation = situation_at(history, history.attempt(call.plan.parent))
        approve = history.session.options.auto_approve
        announce(store, memory.apply_update(situation, call.reply, auto_approve=approve))
    store.calls.update(call, state="used")
    store.events.add("reply", call=call.id)
    return attempt


def waste(store: SessionStore, call: Call, cause: str, remedy: str = "") -> None:
    """The next prompt tells the proposer the cause."""
    with store.transaction():
        store.calls.update(call, state="wasted", note=cause)
        store.events.add("notice", f"{cause} {remedy}".strip(), call=call.id)


def _attempt(store: SessionStore, history: History, call: Call, proposal: Proposal) -> Attempt:
    briefing = store.calls.briefing(call.id)
    choice = next((choice for choice in briefing.choices if choice.id == proposal.skill), None)
    skill, predicted = (choice.id if choice else None), proposal.gain
    if failure := history.attempt(call.plan.repairs):
        skill, predicted = failure.skill, failure.predicted_gain
    elif call.plan.proposer == "builtin":
        skill = proposal.skill
        predicted = choice.predicted_gain if choice and history.session.options.use_memory else None
    shown = briefing.working_set.included if briefing.working_set else []
    return Attempt(
        number=len(history.attempts) + 1,
        call=call.id,
        proposer=call.plan.proposer,
        parent=call.plan.parent,
        repairs=call.plan.repairs,
        idea=proposal.idea or (f"Repair of #{call.plan.repairs}" if failure else "No idea was stated"),
        skill=skill,
        predicted_gain=predicted,
        cited=[entry for entry in proposal.used if entry in shown],
        source=proposal.source,
        fingerprint=fingerprint(proposal.source),
        recipe=call.recipe,
    )
