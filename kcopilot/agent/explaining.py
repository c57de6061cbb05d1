"""Answers the engineer's "why?" from what is stored, when there is no model to ask."""

from kcopilot.agent.history import History
from kcopilot.agent.situation import situation_at
from kcopilot.core.session import Attempt, Briefing, Plan
from kcopilot.memory.memory import Memory

_SKILLS_NAMED = 3
_WHY_THIS_PARENT = {
    "leader": "which was the best so far",
    "diversity": "which was not the best, but was different and less tried",
    "rollout": "whose plan had prepared this step",
    "engineer": "as the engineer asked",
}


def explanation_plan(attempt: Attempt, question: str) -> Plan:
    subject = (
        {"parent": attempt.parent, "repairs": attempt.number}
        if attempt.failed
        else {"parent": attempt.number}
    )
    plan = Plan(role="explainer", proposer="claude", skill=attempt.skill, question=question)
    return plan.model_copy(update=subject)


def explain(history: History, memory: Memory, attempt: Attempt, briefing: Briefing) -> str:
    """`briefing` is that of the call that proposed it."""
    paragraphs = [_origin(attempt, briefing), _outcome(history, attempt)]
    if attempt.timing:
        situation = situation_at(history, attempt)
        diagnosis = situation.diagnosis
        kernels = [f"- {k.name}, {k.share:.0%} of the call, {k.reason}." for k in diagnosis.kernels[:4]]
        paragraphs.append("\n".join([diagnosis.summary, *(kernels if len(kernels) > 1 else [])]))
        choices = [choice for choice in memory.choose_skills(situation) if choice.eligible][:_SKILLS_NAMED]
        if choices:
            lines = [f"- {choice.title} ({choice.id}): {choice.reason}." for choice in choices]
            paragraphs.append("\n".join(["What applies next:", *lines]))
    return "\n\n".join(paragraphs)


def _origin(attempt: Attempt, briefing: Briefing) -> str:
    sentences = [f"Attempt #{attempt.number}: {attempt.idea.rstrip('.')}."]
    if attempt.repairs:
        sentences.append(f"It repairs #{attempt.repairs}.")
    elif attempt.parent:
        why = _WHY_THIS_PARENT.get(briefing.plan.reason or "")
        sentences.append(f"It builds on #{attempt.parent}{f', {why}' if why else ''}.")
    if attempt.evidence:
        sentences.append(f"The evidence for it: {attempt.evidence.rstrip('.')}.")
    choice = next((choice for choice in briefing.choices if choice.id == attempt.skill), None)
    if briefing.plan.forced:
        sentences.append(f"The engineer chose the skill {attempt.skill}.")
    elif choice:
        held = f" These conditions held: {'; '.join(choice.gate.passed)}." if choice.gate.passed else ""
        sentences.append(f"Its skill is {choice.id}: {choice.reason}.{held}")
    return " ".join(sentences)


def _outcome(history: History, attempt: Attempt) -> str:
    timing, evaluation = attempt.timing, attempt.evaluation
    if evaluation is None:
        return "It has not been judged yet."
    if timing is None:
        where = f", at line {evaluation.line}" if evaluation.line else ""
        return f"Its verdict is {evaluation.verdict}{where}: {evaluation.message}"
    gain = history.gain(attempt)
    over_parent = f" and {gain:.2f}x #{attempt.parent}" if gain and attempt.parent else ""
    predicted = f" The prediction was {attempt.predicted_gain:.2f}x." if attempt.predicted_gain else ""
    speed = f"{timing.candidate_ms:.4g} ms ({timing.source}), {timing.speedup:.2f}x eager"
    return f"It takes {speed}{over_parent}.{predicted}"
