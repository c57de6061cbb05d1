"""Makes attempts of replies, submissions and sweeps. A reply may instead be a plan, a critique or a waste."""

from typing import Any

from kcopilot.agent.asking import CUT_OFF, close_call, holds_a_candidate, open_call
from kcopilot.agent.history import History
from kcopilot.agent.learning import announce, shown_for
from kcopilot.agent.situation import situation_at
from kcopilot.agent.sweeping import Sweep, describe
from kcopilot.analysis.fingerprint import fingerprint
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.session import CRITICS, WRITERS, Attempt, Briefing, Call, Plan
from kcopilot.memory.memory import Memory
from kcopilot.proposers.replies import Proposal, Statement, is_excerpt, read_proposal, read_statement
from kcopilot.store.sessions import SessionStore


def read_reply(store: SessionStore, memory: Memory, history: History, call: Call) -> Attempt | None:
    """Inside the caller's transaction. Raises UserError when the reply holds nothing that was asked for."""
    cut_off, role = call.note == CUT_OFF, call.plan.role
    proposal = None if cut_off and not holds_a_candidate(call.reply) else read_proposal(call.reply)
    if proposal and (role in WRITERS or not is_excerpt(proposal.source)):
        return _add_attempt(store, history, call, proposal.source, _reasoning(store, history, call, proposal))
    if cut_off:
        raise UserError(CUT_OFF, "If that recurs, raise the max_tokens setting or --max-cost.")
    if role in WRITERS:
        raise UserError(
            "The reply holds no whole candidate.",
            "Give a Python file that defines ModelNew, bare or in one closed code block.",
        )
    if not call.reply.strip():
        raise UserError("The reply is empty.", "Answer the prompt's questions in a few lines.")
    if role == CRITICS[-1]:
        situation = situation_at(history, history.attempt(call.plan.parent))
        approve = history.session.options.auto_approve
        announce(store, memory.apply_update(situation, call.reply, auto_approve=approve))
    close_call(store, call, "used")
    return None


def waste(store: SessionStore, call: Call, cause: str, remedy: str = "") -> None:
    """The next prompt tells the proposer the cause."""
    with store.transaction():
        close_call(store, call, "wasted", cause)
        store.events.add("notice", f"{cause} {remedy}".strip(), call=call.id)


def add_submission(store: SessionStore, source: str, base: int | None) -> None:
    """The engineer's own kernel, as a child of `base`, or as its repair if that one failed."""
    with store.transaction():
        history = History.load(store)
        plan = Plan(role="optimiser" if base else "generator", proposer="engineer", parent=base)
        if (failure := history.attempt(base)) and failure.failed:
            plan = Plan(role="repairer", proposer="engineer", parent=failure.parent, repairs=base)
        idea = f"The engineer's edit of #{base}" if base else "The engineer's own kernel"
        _add_attempt(store, history, _open_unprompted(store, history, plan), source, {"idea": idea})


def record_trial(store: SessionStore, sweep: Sweep, values: dict[str, int], evaluation: Evaluation) -> None:
    with store.transaction():
        trials = sweep.including(values, evaluation).model_dump(mode="json")
        call = store.calls.update(_call_of(store, sweep), recipe=trials)
        store.events.add("stage", "sweep", attempt=sweep.base.number, call=call.id)


def close_sweep(store: SessionStore, number: int) -> None:
    with store.transaction():
        history = History.load(store)
        sweep = Sweep.of(history, history.attempts[number - 1])
        summary, trials = sweep.summary(), sweep.record.model_dump(mode="json")
        call = _call_of(store, sweep).model_copy(update={"reply": summary, "recipe": trials})
        store.events.add("swept", summary, attempt=number)
        if winner := sweep.winner:
            reasoning = {"idea": f"Launch with {describe(winner.values)}", "evidence": summary}
            _add_attempt(store, history, call, sweep.source(winner.values), reasoning)
        else:
            close_call(store, call, "used")


def _call_of(store: SessionStore, sweep: Sweep) -> Call:
    plan = Plan(role="optimiser", proposer="sweep", parent=sweep.base.number)
    return sweep.call or _open_unprompted(store, sweep.history, plan)


def _open_unprompted(store: SessionStore, history: History, plan: Plan) -> Call:
    diagnosis = situation_at(history, history.attempt(plan.parent)).diagnosis
    return open_call(store, Briefing(plan=plan, diagnosis=diagnosis, choices=[], working_set=None))


def _add_attempt(
    store: SessionStore, history: History, call: Call, source: str, reasoning: dict[str, Any]
) -> Attempt | None:
    mark, plan = fingerprint(source), call.plan
    if twin := history.tried.get(mark):
        waste(store, call, f"The candidate repeats attempt #{twin}, so it was not evaluated again.")
        return None
    attempt = Attempt(
        number=len(history.attempts) + 1,
        call=call.id,
        proposer=plan.proposer,
        parent=plan.parent,
        repairs=plan.repairs,
        source=source,
        fingerprint=mark,
        recipe=call.recipe if plan.proposer == "builtin" else None,
        **reasoning,
    )
    store.attempts.add(attempt)
    store.events.add("attempt", attempt.idea, attempt=attempt.number, call=call.id)
    close_call(store, call, "used")
    return attempt


def _reasoning(store: SessionStore, history: History, call: Call, proposal: Proposal) -> dict[str, Any]:
    """What the outcome will be set against: the plan as it was first made, whoever carried it out."""
    briefing, leading = store.calls.briefing(call.id), history.call(call.plan.follows)
    planned = read_statement(leading.reply) if leading else Statement()
    shown = shown_for(store, history, call)
    cited = [entry for entry in dict.fromkeys(planned.used + proposal.used) if entry in shown]
    idea = proposal.idea or planned.idea
    if failure := history.attempt(call.plan.repairs):
        kept = failure.model_dump(include={"skill", "predicted_gain", "evidence", "prepares"})
        return kept | {"idea": idea or f"Repair of #{failure.number}", "cited": cited}
    choice = next((choice for choice in briefing.choices if choice.id == proposal.skill), None)
    skill, gain = (choice.id if choice else None), planned.gain or proposal.gain
    evidence = planned.evidence or proposal.evidence
    if call.plan.proposer == "builtin":
        skill, evidence = proposal.skill, briefing.diagnosis.summary
        gain = choice.predicted_gain if choice and history.session.options.use_memory else None
    elif leading or call.plan.forced:
        skill = call.plan.skill
    return {
        "idea": idea or "No idea was stated",
        "skill": skill,
        "predicted_gain": gain,
        "evidence": evidence,
        "prepares": planned.prepares or proposal.prepares,
        "cited": cited,
    }
