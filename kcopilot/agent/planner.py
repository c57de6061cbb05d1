"""Decides what to ask for next, of whom, and with what in the prompt. It only reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from kcopilot.agent.history import History
from kcopilot.agent.prompts import Prompt
from kcopilot.agent.situation import situation_at
from kcopilot.core.errors import UserError
from kcopilot.core.memory import SkillChoice
from kcopilot.core.session import CRITICS, Attempt, Briefing, Plan, ProposerName
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer, Request

MAX_REPAIRS = 3
STEPS_BETWEEN_REVIEWS = 3
GOOD_PARENT = 0.8
"""The share of the best generated kernel's speed at which another is still worth going back to."""


class Move(NamedTuple):
    briefing: Briefing
    request: Request


@dataclass(frozen=True)
class _Option:
    """A move that has not been packed yet."""

    plan: Plan
    request: Request
    choices: list[SkillChoice]

    def amend(self, **changes: object) -> Self:
        return replace(self, plan=self.plan.model_copy(update=changes))


class Planner:
    def __init__(self, history: History, memory: Memory, proposers: dict[ProposerName, Proposer]) -> None:
        self._history = history
        self._options = history.session.options
        self._memory = memory
        self._proposers = proposers

    def next_move(self) -> Move | None:
        """None when the proposer has nothing left to try."""
        if option := self._seed() or self._repair():
            return self._pack(option)
        # A review is worth having, but not worth stopping the search for when it exceeds the budget.
        if (option := self._critique()) and (move := self._pack(option)).briefing.working_set:
            return move
        option = self._improve(self._options.proposer)
        return self._pack(option) if option else None

    def preview(self) -> Briefing:
        """The next move's briefing or, when there is none, what a model would be asked instead."""
        return (self.next_move() or self._pack(self._at(self._history.leader))).briefing

    def _seed(self) -> _Option | None:
        options = self._options
        wanted = options.seed and options.proposer != "builtin" and options.language == "triton"
        started = any(call.state != "dropped" for call in self._history.calls)
        if wanted and not started and (option := self._improve("builtin")):
            return option.amend(seed=True)
        return None

    def _repair(self) -> _Option | None:
        history, failure = self._history, self._history.latest
        # A model does better to start afresh than to mend a generated kernel.
        if not failure or not failure.failed or "builtin" in (self._options.proposer, failure.proposer):
            return None
        first = history.repair_chain(failure.number)[0]
        if sum(call.id > first.call for call in history.steps) >= MAX_REPAIRS:
            return None
        option = self._at(history.attempt(failure.parent), failure)
        return option.amend(role="repairer", repairs=failure.number, skill=failure.skill)

    def _critique(self) -> _Option | None:
        """The next stage of a textual gradient that has begun, or the first of one that is due."""
        if self._options.proposer == "builtin" or not self._options.use_memory:
            return None
        history = self._history
        done = [call for call in history.calls if call.state in ("used", "wasted")]
        last = next((call for call in reversed(done) if call.plan.role in CRITICS), None)
        steps_since = sum(last is None or call.id >= last.id for call in history.steps)
        if last and not steps_since and last.state == "used" and last.plan.role != CRITICS[-1]:
            return self._at(history.leader).amend(role=CRITICS[CRITICS.index(last.plan.role) + 1])
        if steps_since >= STEPS_BETWEEN_REVIEWS and self._memory.gradient_due(situation_at(history, None)):
            return self._at(history.leader).amend(role=CRITICS[0])
        return None

    def _improve(self, proposer: ProposerName) -> _Option | None:
        """At the first parent that has a move, unless a pinned skill applies only to a later one."""
        first = None
        for parent in self._parents(proposer):
            option = self._at(parent).amend(proposer=proposer)
            offered = self._proposers[proposer].moves(option.request)
            if offered is None:
                return option.amend(skill=self._suggest(option))
            pinned = {choice.id for choice in option.choices if choice.pinned}
            if skill := self._pick(offered, option.choices):
                if skill in pinned:
                    return option.amend(skill=skill)
                first = first or option.amend(skill=skill)
            if first and not pinned:
                break
        return first

    def _parents(self, proposer: ProposerName) -> Iterator[Attempt | None]:
        """The leader, then other good kernels, fastest first, then none: a fresh start."""
        leader = self._history.leader
        # The built-in proposer can build only on kernels that it has the recipe of.
        if leader and (leader.recipe or proposer != "builtin"):
            yield leader
        timed = [(a.timing.speedup, a) for a in self._history.attempts if a.recipe and a.timing]
        timed.sort(key=lambda pair: -pair[0])
        yield from (a for speedup, a in timed if a is not leader and speedup >= GOOD_PARENT * timed[0][0])
        yield None

    def _pick(self, offered: list[str], choices: list[SkillChoice]) -> str | None:
        """Memory's favourite among the skills on offer. Without memory, the proposer's own."""
        if not self._options.use_memory:
            return next(iter(offered), None)
        return next((choice.id for choice in choices if choice.eligible and choice.id in offered), None)

    def _suggest(self, option: _Option) -> str | None:
        """Memory's favourite among the skills that have not been tried on this parent."""
        tried = {child.skill for child in self._history.children(option.plan.parent)}
        untried = [choice.id for choice in option.choices if choice.id not in tried]
        return self._pick(untried, option.choices) if self._options.use_memory else None

    def _at(self, parent: Attempt | None, failure: Attempt | None = None) -> _Option:
        situation = situation_at(self._history, parent, failure)
        recipe, number = (parent.recipe, parent.number) if parent else (None, None)
        return _Option(
            Plan(role="optimiser" if parent else "generator", proposer=self._options.proposer, parent=number),
            Request(situation=situation, recipe=recipe, tried=frozenset(self._history.tried)),
            self._memory.choose_skills(situation),
        )

    def _pack(self, option: _Option) -> Move:
        plan, situation = option.plan, option.request.situation
        review = self._memory.review(situation) if plan.role in CRITICS else []
        prompt = Prompt(self._history, plan, situation, option.choices, review)
        working_set, problem = None, None
        try:
            working_set = self._memory.pack(
                situation,
                plan.role,
                prompt.evidence(),
                self._options.budget,
                prompt.render,
                skill=plan.skill,
                model=self._options.model.name if self._options.model else None,
            )
        except UserError as error:
            problem = str(error)
        briefing = Briefing(
            plan=plan,
            diagnosis=situation.diagnosis,
            choices=option.choices,
            working_set=working_set,
            problem=problem,
        )
        return Move(briefing, option.request.model_copy(update={"skill": plan.skill}))
