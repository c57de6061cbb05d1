"""Decides what to ask for next: the role, the parent and the skill. It only reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from kcopilot.agent.history import History
from kcopilot.agent.prompts import Prompt
from kcopilot.agent.situation import situation_at
from kcopilot.core.errors import UserError
from kcopilot.core.facts import Role
from kcopilot.core.memory import Situation, SkillChoice
from kcopilot.core.session import CRITICS, Attempt, Briefing, Plan, ProposerName
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer, Request

MAX_REPAIRS = 3
STEPS_BETWEEN_REVIEWS = 3
GOOD_PARENT = 0.8
"""The share of the leader's speed at which another kernel is still worth going back to."""


@dataclass(frozen=True)
class Move:
    plan: Plan
    request: Request
    choices: list[SkillChoice]


class Planner:
    def __init__(self, history: History, memory: Memory, proposers: dict[ProposerName, Proposer]) -> None:
        self._history = history
        self._options = history.session.options
        self._memory = memory
        self._proposers = proposers

    def next_move(self) -> Move | None:
        """None when the proposer has nothing left to try."""
        return self._seed() or self._repair() or self._critique() or self._improve(self._options.proposer)

    def preview(self) -> Briefing:
        """The next move's briefing or, when there is none, what a model would be asked instead."""
        return self.brief(self.next_move() or self._at(self._history.leader, self._options.proposer))

    def brief(self, move: Move) -> Briefing:
        """Packs the working set for a move."""
        plan, situation = move.plan, move.request.situation
        review = self._memory.review(situation) if plan.role in CRITICS else []
        prompt = Prompt(self._history, plan, situation, move.choices, review)
        model = self._options.model.name if self._options.model else None
        facts = {"plan": plan, "diagnosis": situation.diagnosis, "choices": move.choices}
        try:
            working_set = self._memory.pack(
                situation,
                plan.role,
                prompt.evidence(),
                self._options.budget,
                prompt.render,
                skill=plan.skill,
                model=model,
            )
        except UserError as error:
            return Briefing(**facts, working_set=None, problem=str(error))
        return Briefing(**facts, working_set=working_set)

    def _seed(self) -> Move | None:
        options = self._options
        wanted = options.seed and options.proposer != "builtin" and options.language == "triton"
        if wanted and not self._history.calls and (move := self._improve("builtin")):
            return _amend(move, seed=True)
        return None

    def _repair(self) -> Move | None:
        history, failure = self._history, self._history.latest
        if self._options.proposer == "builtin" or not failure or not failure.failed:
            return None
        first = history.repair_chain(failure.number)[0]
        repairs_so_far = sum(call.id > first.call for call in history.steps)
        # A model does better to start afresh than to mend a generated kernel.
        if failure.proposer == "builtin" or repairs_so_far >= MAX_REPAIRS:
            return None
        move = self._at(history.attempt(failure.parent), self._options.proposer, failure)
        return _amend(move, role="repairer", repairs=failure.number, skill=failure.skill)

    def _critique(self) -> Move | None:
        if self._options.proposer == "builtin" or not self._options.use_memory:
            return None
        history = self._history
        done = [call for call in history.calls if call.state in ("used", "wasted")]
        last = next((call for call in reversed(done) if call.plan.role in CRITICS), None)
        steps_since = sum(last is None or call.id >= last.id for call in history.steps)
        role: Role
        if last and not steps_since and last.state == "used" and last.plan.role != CRITICS[-1]:
            role = CRITICS[CRITICS.index(last.plan.role) + 1]
        elif steps_since >= STEPS_BETWEEN_REVIEWS and self._memory.gradient_due(self._situation()):
            role = CRITICS[0]
        else:
            return None
        return _amend(self._at(history.leader, self._options.proposer), role=role)

    def _improve(self, name: ProposerName) -> Move | None:
        """The first parent that has a move, unless a pinned skill applies only to a later one."""
        first = None
        for parent in self._parents():
            move = self._at(parent, name)
            offered = self._proposers[name].moves(move.request)
            if offered is None:
                return _amend(move, skill=self._suggest(move))
            pinned = {choice.id for choice in move.choices if choice.pinned and choice.eligible}
            if skill := self._pick(offered, move.choices):
                if skill in pinned:
                    return _amend(move, skill=skill)
                first = first or _amend(move, skill=skill)
            if first and not any(choice.pinned for choice in move.choices):
                break
        return first

    def _parents(self) -> Iterator[Attempt | None]:
        """The leader, then other good kernels, fastest first, then none: a fresh start."""
        leader = self._history.leader
        if leader and leader.timing:
            if leader.recipe or self._options.proposer != "builtin":
                yield leader
            floor = GOOD_PARENT * leader.timing.speedup if leader.recipe else 0.0
            others = [
                (-attempt.timing.speedup, attempt.number)
                for attempt in self._history.attempts
                if attempt is not leader and attempt.recipe and attempt.timing
            ]
            yield from (self._history.attempt(number) for speed, number in sorted(others) if -speed >= floor)
        yield None

    def _pick(self, offered: list[str], choices: list[SkillChoice]) -> str | None:
        """Memory's favourite among the skills on offer. Without memory, the proposer's own."""
        if not self._options.use_memory:
            return next(iter(offered), None)
        return next((choice.id for choice in choices if choice.eligible and choice.id in offered), None)

    def _suggest(self, move: Move) -> str | None:
        """Memory's favourite among the skills that have not been tried on this parent."""
        tried = {child.skill for child in self._history.children(move.plan.parent)}
        untried = [choice.id for choice in move.choices if choice.id not in tried]
        return self._pick(untried, move.choices) if self._options.use_memory else None

    def _situation(self) -> Situation:
        return situation_at(self._history.session, self._history.leader)

    def _at(self, parent: Attempt | None, proposer: ProposerName, failure: Attempt | None = None) -> Move:
        situation = situation_at(self._history.session, parent, failure)
        recipe, number = (parent.recipe, parent.number) if parent else (None, None)
        return Move(
            Plan(role="optimiser" if parent else "generator", proposer=proposer, parent=number),
            Request(situation=situation, recipe=recipe, tried=frozenset(self._history.tried)),
            self._memory.choose_skills(situation),
        )


def _amend(move: Move, **changes: object) -> Move:
    plan = move.plan.model_copy(update=changes)
    return Move(plan, move.request.model_copy(update={"skill": plan.skill}), move.choices)
