"""What each way of applying a skill is expected to gain: a taller tile may pay where a wider one does not.

A way's gain is kept as that of the kernels it changed, so it carries over to a call whose time is spread
otherwise.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kcopilot.core.memory import Offer, Situation
from kcopilot.memory.gains import COST_OF_A_LOSS, Belief, log_gain
from kcopilot.memory.kinds import kind_of, likeness
from kcopilot.memory.reach import local, overall
from kcopilot.store.learning import Experience, LearningStore, WayTally

_SKILL_TRIALS = 0.3
"""What the belief in the skill as a whole weighs beside the trials of one way."""
_THIS_TASK, _ELSEWHERE = 3.0, 0.3
"""What a trial weighs in addition if this session made it, and in all if another GPU did."""
_OTHER_FAMILY, _EACH_DIFFERENCE = 0.05, 0.7
_WORTH_SAYING = 0.9


class _Weighed(NamedTuple):
    weight: float
    tally: WayTally


def way_tally(step: Experience, kind: str) -> WayTally:
    gain = log_gain(local(step.gain, step.share) if step.gain else None)
    key = (step.source, step.gpu, kind, step.skill or "", step.way)
    return WayTally(*key, 1, gain > 0, gain, max(gain, 0.0))


class Ways:
    def __init__(
        self, store: LearningStore, situation: Situation, trained_sets: list[str], offers: Sequence[Offer]
    ) -> None:
        self._offers = offers
        self._tallies: dict[tuple[str, str], list[_Weighed]] = defaultdict(list)
        if not offers:
            return
        machine, kind = situation.machine, kind_of(situation)
        own = [way_tally(step, kind) for step in store.steps_of(situation.session) if step.way]
        for weight, tallies in ((1.0, store.ways() + store.ways(trained_sets)), (_THIS_TASK, own)):
            for tally in (tally for tally in tallies if tally.source == machine.source):
                near = weight * (1.0 if tally.gpu == machine.gpu.name else _ELSEWHERE)
                near *= likeness(kind, tally.kind)
                self._tallies[tally.skill, _change(tally.way)].append(_Weighed(near, tally))

    def best(self, skill: str, whole: Belief) -> tuple[Offer | None, Belief]:
        """The most promising offer of a skill, with `whole` refined for it. Ties go to the earlier."""
        found = [(offer, self._belief(offer, whole)) for offer in self._offers if offer.skill == skill]
        return max(found, key=lambda pair: pair[1].promise, default=(None, whole))

    def _belief(self, offer: Offer, whole: Belief) -> Belief:
        weight, trials = _SKILL_TRIALS, 0
        total, promise = weight * log_gain(whole.gain), weight * log_gain(whole.promise)
        for near, tally in self._tallies.get((offer.skill, _change(offer.way)), []):
            near *= _likeness(offer.way, tally.way)
            weight, trials = weight + near * tally.trials, trials + tally.trials
            total += near * tally.log_gain
            promise += near * (tally.log_upside + COST_OF_A_LOSS * (tally.log_gain - tally.log_upside))
        gain, hope = (overall(math.exp(value / weight), offer.share) for value in (total, promise))
        basis = whole.basis + (f", {trials} of `{_change(offer.way)}`" if trials else "")
        where = f", in {offer.share:.0%} of the time" if offer.share < _WORTH_SAYING else ""
        return whole._replace(gain=gain, promise=hope, basis=basis + where)


def _change(way: str) -> str:
    return way.partition(" ")[0]


@lru_cache(maxsize=65536)
def _likeness(one: str, other: str) -> float:
    words, others = one.split(" ")[1:], other.split(" ")[1:]
    if words[:1] != others[:1]:
        return _OTHER_FAMILY
    return _EACH_DIFFERENCE ** len({word.partition("=")[0] for word in set(words) ^ set(others)})
