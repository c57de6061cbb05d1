"""Ranks the skills for a situation, with the audit of each: gate, vetoes, predicted gain and advice."""

from collections.abc import Sequence
from typing import NamedTuple

from kcopilot.core.evaluation import SMALLEST_GAIN
from kcopilot.core.memory import Entry, Offer, Situation, SkillChoice
from kcopilot.memory.catalogue import ANYWHERE
from kcopilot.memory.details import Details, signature
from kcopilot.memory.gains import INHERITANCE, Belief, Gains
from kcopilot.memory.gates import check_gate
from kcopilot.memory.knowledge import KNOWLEDGE
from kcopilot.memory.reach import ceiling, overall, reach
from kcopilot.memory.scope import barred, is_stale
from kcopilot.memory.states import state_of
from kcopilot.memory.terms import cue, overlap
from kcopilot.memory.trained import in_force
from kcopilot.memory.ways import Ways
from kcopilot.store.memory import MemoryStore

SIMILAR_TASK = 0.5
"""The overlap of operator signatures from which one task's lessons are applied to another."""

_DEFAULT_GAIN = 1.1
_SEARCH_DEPTH, _MAX_ADVISERS = 500, 32
_OPERATOR_WEIGHT = 1.5
_TRIALS_TO_OVERRULE = 3
_WORTH_SAYING = 0.9


class _Advice(NamedTuple):
    entry: str
    direction: int
    pinned: bool


def rank_skills(
    store: MemoryStore, situation: Situation, skills: list[Entry], offers: Sequence[Offer] = ()
) -> list[SkillChoice]:
    """Eligible first. Among those: pins, then what approved entries speak for, then by their promise."""
    if not situation.use_memory:
        unranked = [_without_memory(skill, situation) for skill in skills if skill.origin == KNOWLEDGE]
        return sorted(unranked, key=lambda choice: not choice.eligible)
    sets = [entry.id for entry in in_force(store, situation.session)]
    gains = Gains(store.learning, situation, state_of(store, situation), store.learning.trained(sets))
    ways = Ways(store.learning, situation, sets, offers)
    advice = _gather_advice(store, situation)
    ranked = []
    for skill in skills:
        details = Details.of(skill)
        share = reach(details, situation.diagnosis.facts)
        belief = _bounded(gains.belief(skill.id, overall(_prior(details, situation), share)), share)
        offer, belief = ways.best(skill.id, belief)
        heeded = [item for item in advice.get(skill.id, []) if not _overruled(item, belief)]
        choice = _choice(skill, details, situation, belief, heeded).model_copy(update={"offer": offer})
        by_pins = _lean([item for item in heeded if item.pinned])
        ranked.append(((choice.eligible, choice.pinned, by_pins, _lean(heeded), belief.promise), choice))
    return [choice for _, choice in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _prior(details: Details, situation: Situation) -> float:
    """Outside the states that it is meant for, or a new one akin to them, a skill promises half as much."""
    gain, diagnosis = details.gain or _DEFAULT_GAIN, situation.diagnosis
    if not details.states or diagnosis.state in details.states:
        return gain
    return float(gain ** (INHERITANCE if diagnosis.related in details.states else 0.5))


def _bounded(belief: Belief, share: float) -> Belief:
    """Trials were made on tasks whose time was spread otherwise."""
    most = ceiling(share)
    basis = belief.basis + (f", as it can touch {share:.0%} of the time" if share < _WORTH_SAYING else "")
    return belief._replace(gain=min(belief.gain, most), promise=min(belief.promise, most), basis=basis)


def _gather_advice(store: MemoryStore, situation: Situation) -> dict[str, list[_Advice]]:
    """By skill: what pinned entries say, and approved ones from this bottleneck or a similar task."""
    state, operators = situation.diagnosis.state, set(signature(situation.spec))
    topics = {name: _OPERATOR_WEIGHT / len(operators) for name in operators} | {state: 1.0, ANYWHERE: 1.0}
    weights = {cue("advises", topic): weight for topic, weight in topics.items()}
    numbers = store.search.ranked(weights, _SEARCH_DEPTH, _SEARCH_DEPTH)
    found = store.entries.approved(numbers, situation.session, _MAX_ADVISERS)
    advice: dict[str, list[_Advice]] = {}
    for entry in {entry.id: entry for entry in found + store.entries.overridden(situation.session)}.values():
        details, pinned = Details.of(entry), entry.override == "pinned"
        applies = (
            state in details.states
            or not (details.states or details.operators)
            or overlap(operators, set(details.operators)) >= SIMILAR_TASK
        )
        trusted = details.source in (None, situation.machine.source) and not is_stale(entry, situation)
        if pinned or (applies and trusted and not barred(entry, situation)):
            for direction, skills in ((1, details.favours), (-1, details.opposes)):
                for skill in skills:
                    advice.setdefault(skill, []).append(_Advice(entry.id, direction, pinned))
    return advice


def _overruled(advice: _Advice, belief: Belief) -> bool:
    """Approved advice yields to enough trials in this very state that say otherwise. A pin does not."""
    contradicted = (belief.gain > SMALLEST_GAIN) != (advice.direction > 0)
    return not advice.pinned and belief.trials_here >= _TRIALS_TO_OVERRULE and contradicted


def _lean(advice: list[_Advice]) -> int:
    return max(-1, min(1, sum(item.direction for item in advice)))


def _choice(
    skill: Entry, details: Details, situation: Situation, belief: Belief, advice: list[_Advice]
) -> SkillChoice:
    gate = check_gate(details.gate, details.vetoes, situation.diagnosis.facts)
    pinned = skill.override == "pinned"
    refusal = barred(skill, situation) or _wrong_language(skill, situation)
    if not refusal and not gate.allowed:
        refusal = f"needs {gate.failed[0]}" if gate.failed else f"vetoed by {gate.vetoes[0]}"
    reasons = ["pinned"] * pinned
    reasons += [f"{item.entry} speaks {'for' if item.direction > 0 else 'against'} it" for item in advice[:3]]
    hope = f" ({belief.promise:.2f}x with losses discarded)" * (belief.promise > belief.gain * SMALLEST_GAIN)
    reasons.append(f"predicted {belief.gain:.2f}x{hope} from {belief.basis}")
    return SkillChoice(
        id=skill.id,
        title=skill.title,
        gate=gate,
        eligible=not refusal,
        pinned=pinned,
        predicted_gain=belief.gain,
        confidence=belief.confidence,
        reason=refusal or "; ".join(reasons),
    )


def _wrong_language(skill: Entry, situation: Situation) -> str | None:
    """A pin puts such a skill in the prompt, but cannot make it a move in this language."""
    return None if skill.scope.language in (None, situation.language) else f"only for {skill.scope.language}"


def _without_memory(skill: Entry, situation: Situation) -> SkillChoice:
    """Gates still say what can apply, but nothing says what is worth trying."""
    untouched = skill.model_copy(update={"status": "active", "override": None})
    choice = _choice(untouched, Details.of(skill), situation, Belief(1.0, 1.0, 0.0, 0, ""), [])
    return choice.model_copy(update={"reason": "memory is off"}) if choice.eligible else choice
