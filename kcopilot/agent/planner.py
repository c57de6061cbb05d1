"""Decides what to ask for next, and of whom. It only reads, so a preview and a resume agree with the loop."""

from dataclasses import replace

from kcopilot.agent.briefer import Briefer, Move
from kcopilot.agent.drafting import Drafting
from kcopilot.agent.history import MAX_REPAIRS, History
from kcopilot.agent.population import Choice, choose_parent
from kcopilot.agent.situation import situation_at
from kcopilot.agent.sweeping import SWEPT_SKILLS, is_left_to_sweeps
from kcopilot.core.facts import Role
from kcopilot.core.session import CRITICS, Attempt, Briefing, Call, Plan, ProposerName
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer
from kcopilot.proposers.replies import read_statement

__all__ = ["Move", "Planner"]

STEPS_BETWEEN_REVIEWS = 3
_TRIES_AT_A_PLAN = 2
_CALLS_TO_SPARE = 3
"""With money left for fewer calls than this, a plan might be paid for and never carried out."""
_CARRIED_OUT_BY: dict[Role, Role] = {"planner": "optimiser", "diagnoser": "repairer"}


class Planner:
    def __init__(
        self,
        history: History,
        memory: Memory,
        proposers: dict[ProposerName, Proposer],
        reviewed_elsewhere: bool = False,
    ) -> None:
        """`reviewed_elsewhere` says that another session's critics are at work on the same steps."""
        self._history = history
        self._options = history.session.options
        self._memory = memory
        self._proposers = proposers
        self._reviewed_elsewhere = reviewed_elsewhere
        self._briefer = Briefer(history, memory, proposers["builtin"])
        self._drafting = Drafting(history, self._briefer)

    def next_move(self) -> Move | None:
        """None when there is nothing to try, at least until what is in flight has been judged."""
        if self._options.proposer == "builtin":
            plan = self._wished_of_builtin() or self._drafting.improve()
            return self._briefer.brief(plan) if plan else None
        if plan := self._wished() or self._drafting.seed() or self._follow_up():
            return self._briefer.brief(plan)
        if self._awaits_its_start():
            return None
        # Before repairs, or a session that keeps failing would never be reviewed.
        review = self.review_under_way() or self._new_review()
        return review or self._briefer.brief(self._repair() or self._idea())

    def preview(self) -> Briefing:
        """The prompt that waits, or else the next move's, or else what a model would be asked instead."""
        if prompts := self._history.open_prompts:
            return self.again(prompts[0]).briefing
        return (self.next_move() or self._briefer.brief(self._idea())).briefing

    def again(self, prompt: Call) -> Move:
        """An open prompt as memory and the engineer's wishes now have it. The oldest takes up the wishes."""
        history, plan = self._history, prompt.plan
        open_calls = [call for call in history.calls if call.state == "open"]
        if history.wishes and prompt is history.open_prompts[0]:
            plan = (
                self._without([call for call in open_calls if call.place == prompt.place])._wished() or plan
            )
        # It sees only the prompts before it, or each would be put out of date by the next.
        earlier = self._without([call for call in open_calls if call.place >= prompt.place])
        if plan.starts_an_idea and not plan.forced:
            plan = plan.model_copy(update={"skill": earlier._suggest(plan)})
        return earlier._briefer.brief(plan.model_copy(update={"refreshes": prompt.place}))

    def review_under_way(self) -> Move | None:
        """The next stage of a textual gradient that has begun."""
        last = self._last_critic()
        fruitful = last and any(attempt.call == last.id for attempt in self._history.attempts)
        if last is None or last.state != "used" or last.plan.role == CRITICS[-1] or fruitful:
            return None
        # More steps than could be made beside it mean that it was given up, and what it wrote is stale.
        if self._steps_since(last) >= self._options.width + STEPS_BETWEEN_REVIEWS:
            return None
        return self._review(CRITICS[CRITICS.index(last.plan.role) + 1])

    def _new_review(self) -> Move | None:
        last = self._last_critic()
        is_free = not self._reviewed_elsewhere and not (last and last in self._history.in_flight)
        is_due = self._steps_since(last) >= STEPS_BETWEEN_REVIEWS
        return self._review(CRITICS[0]) if is_free and is_due else None

    def _steps_since(self, call: Call | None) -> int:
        return sum(call is None or step.id >= call.id for step in self._history.steps)

    def _review(self, role: Role) -> Move | None:
        history = self._history
        if self._options.proposer == "builtin" or not self._memory.gradient_due(situation_at(history, None)):
            return None
        leader = history.leader.number if history.leader else None
        move = self._briefer.brief(Plan(role=role, proposer=self._options.proposer, parent=leader))
        # A review is worth having, but not worth stopping the search for when it exceeds the budget.
        return move if move.briefing.working_set else None

    def _last_critic(self) -> Call | None:
        calls = reversed(self._history.calls)
        return next((call for call in calls if call.plan.role in CRITICS and call.state != "dropped"), None)

    def _wished(self) -> Plan | None:
        history = self._history
        branch, skill = history.attempt(history.branch), history.forced_skill
        if not history.wishes or (branch and branch.evaluation is None):
            return None
        if branch and branch.failed:
            # A repair keeps to its plan, so a forced skill waits for the step after it.
            granted = [index for index, wish in history.wishes.items() if wish.kind == "branch"]
            return self._repair_of(branch).model_copy(update={"wishes": granted, "reason": "engineer"})
        # A skill is forced with the best kernel in mind, not with the one whose turn it is.
        plan = self._idea(Choice(branch, "engineer") if branch else Choice(history.leader, "leader"))
        if skill:
            role = "optimiser" if plan.parent else "generator"
            plan = plan.model_copy(update={"role": role, "skill": skill, "forced": True})
        return plan.model_copy(update={"wishes": list(history.wishes)})

    def _wished_of_builtin(self) -> Plan | None:
        """Wishes that it cannot meet are used up all the same, and the loop says so."""
        history = self._history
        branch = history.attempt(history.branch)
        if not history.wishes or (branch and branch.evaluation is None):
            return None
        plan = self._drafting.as_wished(branch, history.forced_skill) or self._drafting.improve()
        return plan and plan.model_copy(update={"wishes": list(history.wishes)})

    def _follow_up(self) -> Plan | None:
        """Hands a plan to the optimiser, or a diagnosis to the repairer."""
        history = self._history
        fruitful = {attempt.call for attempt in history.attempts}
        for call in history.calls:
            role = _CARRIED_OUT_BY.get(call.plan.role)
            if role is None or call.state != "used" or call.id in fruitful:
                continue
            tries = [c.state for c in history.calls if c.plan.follows == call.number and c.state != "dropped"]
            if set(tries) - {"wasted"} or len(tries) >= _TRIES_AT_A_PLAN:
                continue
            failure = history.attempt(call.plan.repairs)
            if failure and tries and self._repairs_spent(failure) >= MAX_REPAIRS:
                continue
            plan = call.plan.model_copy(
                update={"role": role, "proposer": self._options.proposer, "follows": call.number}
                | {"refreshes": None, "wishes": []}
            )
            named = read_statement(call.reply).skill
            known = any(choice.id == named for choice in self._briefer.choices(plan))
            return plan if failure else plan.model_copy(update={"skill": named if known else None})
        return None

    def _repair(self) -> Plan | None:
        history = self._history
        taken = {call.plan.repairs for call in history.calls if call.state in ("open", "answered", "used")}
        taken |= {attempt.parent for attempt in history.attempts}  # It worked once, and failed a rerun.
        for failure in history.attempts:
            # A model does better to start afresh than to mend a generated kernel, and an engineer who has
            # moved on does not want an old edit mended.
            wanted = failure.proposer in ("claude", "external") or (
                failure.proposer == "engineer" and failure is history.latest
            )
            is_open = wanted and failure.failed and failure.number not in taken
            if is_open and self._repairs_spent(failure) < MAX_REPAIRS:
                return self._repair_of(failure)
        return None

    def _repairs_spent(self, failure: Attempt) -> int:
        chain = {attempt.number for attempt in self._history.repair_chain(failure.number)}
        return sum(call.plan.repairs in chain for call in self._history.steps)

    def _repair_of(self, failure: Attempt) -> Plan:
        return Plan(
            role="repairer" if self._folds() else "diagnoser",
            proposer=self._options.proposer,
            parent=failure.parent,
            repairs=failure.number,
            skill=failure.skill,
        )

    def _idea(self, choice: Choice | None = None) -> Plan:
        if self._options.proposer == "builtin":
            choice = Choice(self._history.leader, "leader")
        parent, reason = choice or choose_parent(self._history)
        role: Role = "generator" if parent is None else "optimiser" if self._folds() else "planner"
        number = parent.number if parent else None
        plan = Plan(role=role, proposer=self._options.proposer, parent=number, reason=reason)
        return plan.model_copy(update={"skill": self._suggest(plan)})

    def _suggest(self, plan: Plan) -> str | None:
        """Memory's favourite among the skills that are neither tried nor being tried on this parent."""
        history = self._history
        if not self._options.use_memory:
            return None
        tried = {child.skill for child in history.children(plan.parent)}
        tried |= {call.plan.skill for call in history.in_flight if call.plan.parent == plan.parent}
        if is_left_to_sweeps(history, plan):
            tried |= SWEPT_SKILLS
        return next((c.id for c in self._briefer.choices(plan) if c.eligible and c.id not in tried), None)

    def _awaits_its_start(self) -> bool:
        """Tokens are not spent while the seed, or the engineer's own first kernel, is still being judged."""
        attempts = self._history.attempts
        is_start = all(attempt.proposer in ("builtin", "engineer", "sweep") for attempt in attempts)
        return is_start and not self._history.ideas and self._history.unjudged is not None

    def _folds(self) -> bool:
        model, history = self._options.model, self._history
        if self._options.frugal or self._options.proposer == "builtin":
            return True
        dearest = max((call.cost_usd or 0.0 for call in history.calls), default=0.0)
        limit = model.max_cost if model else None
        return limit is not None and limit - history.known_cost_usd < _CALLS_TO_SPARE * dearest

    def _without(self, calls: list[Call]) -> "Planner":
        hidden = {call.id for call in calls}
        history = replace(self._history, calls=[c for c in self._history.calls if c.id not in hidden])
        return Planner(history, self._memory, self._proposers)
