"""What a skill is expected to gain in a state, from its prior and from the tallies of its trials.

Gains multiply, so they are averaged as logarithms. Tallies are read for one time source only: nothing
here can mix estimates with measurements.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kcopilot.analysis.vocabulary import NO_KERNEL_YET
from kcopilot.core.memory import Situation
from kcopilot.memory.kinds import kind_of, likeness
from kcopilot.memory.states import bottleneck_of
from kcopilot.store.learning import Experience, LearningStore, Tally

FAILURE_GAIN = 0.8
"""What an attempt that does not build, run or match counts as: it cost a step and gave nothing."""
FORESEEN_WITHIN = 0.2
MAX_SEQUENCE = 3
INHERITANCE = 0.8
"""The share of its gains and confidence that a state passes to a related one."""

_LEAST_GAIN, _MOST_GAIN = 0.5, 8.0
_PRIOR_TRIALS = 1.0
_PRIOR_CONFIDENCE = 0.1
COST_OF_A_LOSS = 0.1
"""Not nothing, so that of two skills that never paid the harmless one comes first."""


class _Witness(NamedTuple):
    """How far some tallies are believed."""

    name: str
    weight: float
    """Of each of their trials, against one made here."""
    most: float
    """The most that they weigh together, so that trials made here soon outvote them."""
    share: float = 1.0
    """Of their gain."""


_HERE = _Witness("here", 1.0, math.inf)
_TRAINED = _Witness("in training", 1.0, 8.0)
_RELATED = _Witness("in related states", INHERITANCE, 4.0, INHERITANCE)
_OTHER_STATES = _Witness("in other states", 0.4, 2.0, INHERITANCE)
_ELSEWHERE = _Witness("on other GPUs", 0.3, 0.9)
# These trials are among the others too. Counting them twice lets them outweigh the skill's average.
_IN_SEQUENCE = _Witness("after the same skills", 2.0, 8.0)
_THIS_TASK = _Witness("in this session", 1.5, 6.0)


class Belief(NamedTuple):
    gain: float
    promise: float
    """The gain to expect when a slower kernel is thrown away, as a search does. Skills are ranked by it."""
    confidence: float
    trials_here: int
    basis: str


def log_gain(gain: float | None) -> float:
    """Clamped, so that one freak result does not settle a skill's standing. None is a failure."""
    return math.log(min(max(FAILURE_GAIN if gain is None else gain, _LEAST_GAIN), _MOST_GAIN))


def sequences(previous_skills: Sequence[str]) -> list[str]:
    """The values of `Tally.after` that describe what came before a step."""
    lengths = range(1, min(len(previous_skills), MAX_SEQUENCE - 1) + 1)
    return [" ".join(previous_skills[-length:]) for length in lengths]


class Gains:
    def __init__(self, store: LearningStore, situation: Situation, state: str, trained: list[Tally]) -> None:
        machine, diagnosis = situation.machine, situation.diagnosis
        self._source, self._gpu = machine.source, machine.gpu.name
        self._state, self._kind = state, kind_of(situation)
        self._kin = {diagnosis.state, diagnosis.related}
        self._is_first = diagnosis.state == NO_KERNEL_YET
        self._before = sequences(situation.previous_skills)
        self._revised = store.revised_priors(machine.source, machine.gpu.name, diagnosis.state)
        self._tallies: dict[str, dict[_Witness, list[Tally]]] = defaultdict(lambda: defaultdict(list))
        for tallies, nearest in ((store.all_tallies(), _HERE), (trained, _TRAINED)):
            for tally in tallies:
                if self._compares(tally) and (witness := self._witness(tally, nearest)):
                    self._tallies[tally.skill][witness].append(tally)
        for step in store.steps_of(situation.session):
            if step.skill and step.gain and self._compares(step) and step.gpu == self._gpu:
                self._tallies[step.skill][_THIS_TASK].append(self._as_tally(step, step.skill, step.gain))

    def belief(self, skill: str, prior_gain: float) -> Belief:
        prior_confidence, basis = _PRIOR_CONFIDENCE, []
        if revised := self._revised.get(skill):
            prior_gain, prior_confidence = revised.gain, revised.confidence
            basis.append("prior revised by the critics")
        weight = _PRIOR_TRIALS
        total, foreseen = weight * log_gain(prior_gain), weight * prior_confidence
        upside = max(total, 0.0)
        for witness, tallies in self._tallies.get(skill, {}).items():
            alike = [(likeness(self._kind, tally.kind), tally) for tally in tallies]
            telling = sum(share * tally.trials for share, tally in alike)
            each = min(witness.weight, witness.most / telling)
            weight += each * telling
            for share, tally in alike:
                total += each * share * witness.share * tally.log_gain
                upside += each * share * witness.share * tally.log_upside
                foreseen += each * share * witness.share * tally.foreseen
            basis.append(self._describe(witness, tallies))
        # A slow first kernel is not thrown away: it is what the next steps build on.
        promise = total if self._is_first else upside + COST_OF_A_LOSS * (total - upside)
        here = sum(tally.trials for tally in self._tallies.get(skill, {}).get(_HERE, []))
        figures = (math.exp(total / weight), math.exp(promise / weight), foreseen / weight)
        return Belief(*figures, here, ", ".join(basis) or "a prior guess")

    def _compares(self, other: Tally | Experience) -> bool:
        """A first kernel's gain is over eager, and says nothing about the gain over another kernel."""
        return (
            other.source == self._source and (bottleneck_of(other.state) == NO_KERNEL_YET) == self._is_first
        )

    def _witness(self, tally: Tally, nearest: _Witness) -> _Witness | None:
        is_kin, same_gpu = bottleneck_of(tally.state) in self._kin, tally.gpu == self._gpu
        if tally.after:
            return _IN_SEQUENCE if same_gpu and is_kin and tally.after in self._before else None
        if not same_gpu:
            return _ELSEWHERE if is_kin else None
        return nearest if tally.state == self._state else _RELATED if is_kin else _OTHER_STATES

    def _as_tally(self, step: Experience, skill: str, gain: float) -> Tally:
        foreseen = bool(step.predicted and abs(gain / step.predicted - 1) <= FORESEEN_WITHIN)
        key = (step.source, step.gpu, step.state, self._kind, "", skill)
        return Tally(*key, 1, gain > 1, 0, foreseen, log_gain(gain), max(log_gain(gain), 0.0))

    def _describe(self, witness: _Witness, tallies: list[Tally]) -> str:
        trials, failures = sum(tally.trials for tally in tallies), sum(tally.failures for tally in tallies)
        failed = f" ({failures} failed)" if failures else ""
        return f"{trials} {self._source} {'trial' if trials == 1 else 'trials'}{failed} {witness.name}"
