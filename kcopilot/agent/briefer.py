"""Turns a plan into a prompt: the role's evidence, then what memory finds worth the rest of the budget."""

from typing import NamedTuple

from kcopilot.agent.history import History
from kcopilot.agent.prompts import Prompt
from kcopilot.agent.situation import situation_at
from kcopilot.agent.sweeping import SWEPT_SKILLS, is_left_to_sweeps
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Offer, Situation, SkillChoice
from kcopilot.core.session import CRITICS, Briefing, Plan
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer, Request


class Move(NamedTuple):
    briefing: Briefing
    request: Request


class Briefer:
    """For one moment of a session. It only reads."""

    def __init__(self, history: History, memory: Memory, drafter: Proposer | None = None) -> None:
        self._history = history
        self._memory = memory
        self._drafter = drafter
        self._situations: dict[tuple[int | None, int | None], Situation] = {}
        self._choices: dict[tuple[int | None, int | None, bool], list[SkillChoice]] = {}

    def choices(self, plan: Plan) -> list[SkillChoice]:
        key = (plan.parent, plan.repairs, plan.proposer == "builtin")
        if key not in self._choices:
            self._choices[key] = self._memory.choose_skills(self._situation(plan), self.offers(plan))
        return self._choices[key]

    def offers(self, plan: Plan) -> list[Offer]:
        """The built-in proposer's untried drafts, in its own order. None are named for a model."""
        if plan.proposer != "builtin" or self._drafter is None:
            return []
        parent = self._history.attempt(plan.parent)
        offers = self._drafter.moves(self.request(plan)) or []
        return [offer.at(parent.evaluation if parent else None) for offer in offers]

    def request(self, plan: Plan) -> Request:
        """Without its prompt."""
        parent = self._history.attempt(plan.parent)
        return Request(
            situation=self._situation(plan),
            recipe=parent.recipe if parent else None,
            tried=frozenset(self._history.tried),
            skill=plan.skill,
            offer=plan.offer,
            role=plan.role,
        )

    def brief(self, plan: Plan) -> Move:
        options = self._history.session.options
        situation, choices = self._situation(plan), self.choices(plan)
        briefing = Briefing(plan=plan, diagnosis=situation.diagnosis, choices=choices, working_set=None)
        review = self._memory.review(situation) if plan.role in CRITICS else []
        prompt = Prompt(self._history, plan, situation, choices, review)
        try:
            working_set = self._memory.pack(
                situation,
                # An explanation draws on the entries that a diagnosis or a plan would.
                plan.role if plan.role != "explainer" else "diagnoser" if plan.repairs else "planner",
                prompt.evidence(),
                options.budget,
                prompt.render,
                skill=plan.skill,
                leave_out=self._of_no_use(plan, choices),
                model=options.model.for_role(plan.role).name if options.model else None,
            ).model_copy(update={"role": plan.role})
            stable = prompt.stable_length(working_set.text)
        except UserError as error:
            return Move(briefing.model_copy(update={"problem": str(error)}), self.request(plan))
        return Move(
            briefing.model_copy(update={"working_set": working_set, "stable": stable}),
            self.request(plan).model_copy(update={"prompt": working_set.text, "stable": stable}),
        )

    def _of_no_use(self, plan: Plan, choices: list[SkillChoice]) -> dict[str, str]:
        """The skills whose cards this role could not act on, and why."""
        if plan.follows or plan.forced:
            unusable = dict.fromkeys((choice.id for choice in choices), "the skill is decided")
        elif plan.starts_an_idea and is_left_to_sweeps(self._history, plan):
            unusable = dict.fromkeys(SWEPT_SKILLS, "launch parameters are swept without a model")
        else:
            return {}
        return {skill: why for skill, why in unusable.items() if skill != plan.skill}

    def _situation(self, plan: Plan) -> Situation:
        key = (plan.parent, plan.repairs)
        if key not in self._situations:
            self._situations[key] = situation_at(self._history, *map(self._history.attempt, key))
        return self._situations[key]
