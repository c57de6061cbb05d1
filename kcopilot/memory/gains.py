"""What a skill is expected to gain in a state, from its prior and from the tallies of its trials.

Gains multiply, so they are averaged as logarithms. Tallies are read for one time source only: nothing
here can mix estimates with measurements.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kcopilot.core.memory import Situation
from kcopilot.store.learning import LearningStore, Tally

FAILURE_GAIN = 0.8
"""What an attempt that does not build, run or match counts as: it cost a step and gave nothing."""
FORESEEN_WITHIN = 0.2
MAX_SEQUENCE = 3
INHERITANCE = 0.8
"""The share of its gains and confidence that a state passes to a related one."""

_LEAST_GAIN, _MOST_GAIN = 0.5, 8.0
_PRIOR_TRIALS = 1.0
_PRIOR_CONFIDENCE = 0.1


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
_RELATED = _Witness("in related states", INHERITANCE, 4.0, INHERITANCE)
_ELSEWHERE = _Witness("on other GPUs", 0.3, 0.9)
# These trials are among the others too. Counting them twice lets a sequence outweigh the skill's average.
_IN_SEQUENCE = _Witness("after the same skills", 2.0, 8.0)


class Belief(NamedTuple):
    gain: float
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
        machine, bottleneck = situation.machine, situation.diagnosis.state
        self._source = machine.source
        self._revised = store.revised_priors(machine.source, machine.gpu.name, bottleneck)
        self._tallies: dict[str, dict[_Witness, list[Tally]]] = defaultdict(lambda: defaultdict(list))
        before = sequences(situation.previous_skills)
        kin = {bottleneck, situation.diagnosis.related or bottleneck}
        own = [tally for name in sorted(kin) for tally in store.tallies(machine.source, name)]
        prior = [t for t in trained if t.source == machine.source and t.state.partition("+")[0] in kin]
        for tally in own + prior:
            same_gpu = tally.gpu == machine.gpu.name
            if not tally.after:
                witness = _ELSEWHERE if not same_gpu else _HERE if tally.state == state else _RELATED
                self._tallies[tally.skill][witness].append(tally)
            elif same_gpu and tally.after in before:
                self._tallies[tally.skill][_IN_SEQUENCE].append(tally)

    def belief(self, skill: str, prior_gain: float) -> Belief:
        prior_confidence, basis = _PRIOR_CONFIDENCE, []
        if revised := self._revised.get(skill):
            prior_gain, prior_confidence = revised.gain, revised.confidence
            basis.append("prior revised by the critics")
        weight = _PRIOR_TRIALS
        total, foreseen = weight * log_gain(prior_gain), weight * prior_confidence
        for witness, tallies in self._tallies.get(skill, {}).items():
            trials = sum(tally.trials for tally in tallies)
            each = min(witness.weight, witness.most / trials)
            weight += each * trials
            total += each * witness.share * sum(tally.log_gain for tally in tallies)
            foreseen += each * witness.share * sum(tally.foreseen for tally in tallies)
            failures = sum(tally.failures for tally in tallies)
            failed = f" ({failures} failed)" if failures else ""
            basis.append(
                f"{trials} {self._source} {'trial' if trials == 1 else 'trials'}{failed} {witness.name}"
            )
        here = sum(tally.trials for tally in self._tallies.get(skill, {}).get(_HERE, []))
        return Belief(math.exp(total / weight), foreseen / weight, here, ", ".join(basis) or "a prior guess")
