"""The built-in proposer's next move: for a session of its own, or as the seed of a model's."""

from collections.abc import Iterator

from kcopilot.agent import stopping
from kcopilot.agent.briefer import Briefer
from kcopilot.agent.history import History
from kcopilot.core.memory import Offer
from kcopilot.core.session import Attempt, Plan

GOOD_PARENT = 0.8
"""The share of the best generated kernel's speed at which another is still worth going back to."""
MOST_SEEDS = 12
SEED_PATIENCE = 4
"""Seeding ends after this many drafts in a row without a gain."""


class Drafting:
    def __init__(self, history: History, briefer: Briefer) -> None:
        self._history = history
        self._briefer = briefer

    def seed(self) -> Plan | None:
        """Until its gains dry up, and only before anyone else has had a turn."""
        history, options = self._history, self._history.session.options
        wanted = options.seed and options.proposer != "builtin" and options.language == "triton"
        calls = [call for call in history.calls if call.state != "dropped" and call.plan.role != "explainer"]
        if not wanted or len(calls) >= MOST_SEEDS or not all(call.plan.seed for call in calls):
            return None
        recent = history.attempts[-SEED_PATIENCE:]
        is_dry = len(recent) == SEED_PATIENCE and not any(attempt.promoted for attempt in recent)
        plan = None if is_dry or stopping.is_near_roofline(history) else self.improve()
        return plan and plan.model_copy(update={"seed": True})

    def improve(self) -> Plan | None:
        """At the first parent that has a move, unless a pinned skill applies only to a later one."""
        first = None
        for plan in map(_plan_at, self._parents()):
            pinned = {choice.id for choice in self._briefer.choices(plan) if choice.pinned}
            if offer := self._favourite(plan):
                if offer.skill in pinned:
                    return _taking(plan, offer)
                first = first or _taking(plan, offer)
            if first and not pinned:
                break
        return first

    def as_wished(self, branch: Attempt | None, skill: str | None) -> Plan | None:
        """None when it cannot: it has only its own moves, on kernels that it has the recipe of."""
        if branch and not (branch.recipe and branch.timing):
            return None
        for plan in map(_plan_at, [branch] if branch else self._parents()):
            if offer := self._best_of(plan, skill) if skill else self._favourite(plan):
                return _taking(plan, offer).model_copy(update={"forced": bool(skill)})
        return None

    def _parents(self) -> Iterator[Attempt | None]:
        """The leader, then other good kernels, fastest first, then none: a fresh start."""
        leader = self._history.leader
        if leader and leader.recipe:
            yield leader
        timed = [(a.timing.speedup, a) for a in self._history.attempts if a.recipe and a.timing]
        timed.sort(key=lambda pair: -pair[0])
        yield from (a for speedup, a in timed if a is not leader and speedup >= GOOD_PARENT * timed[0][0])
        yield None

    def _favourite(self, plan: Plan) -> Offer | None:
        """Memory's favourite among the drafts on offer. Without memory, the proposer's own."""
        if not self._history.session.options.use_memory:
            return next(iter(self._briefer.offers(plan)), None)
        return next((c.offer for c in self._briefer.choices(plan) if c.eligible and c.offer), None)

    def _best_of(self, plan: Plan, skill: str) -> Offer | None:
        """Whatever its gate says, and also if memory does not know the skill."""
        offers = [*(choice.offer for choice in self._briefer.choices(plan)), *self._briefer.offers(plan)]
        return next((offer for offer in offers if offer and offer.skill == skill), None)


def _taking(plan: Plan, offer: Offer) -> Plan:
    return plan.model_copy(update={"skill": offer.skill, "offer": offer})


def _plan_at(parent: Attempt | None) -> Plan:
    if parent:
        return Plan(role="optimiser", proposer="builtin", parent=parent.number)
    return Plan(role="generator", proposer="builtin")
