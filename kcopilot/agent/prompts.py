"""Fills the templates in prompts/ from a session's history. The words are all theirs."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kcopilot.agent.history import History
from kcopilot.agent.population import population
from kcopilot.agent.sweeping import SWEPT_SKILLS, is_left_to_sweeps
from kcopilot.analysis.diagnosis import STATES
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Evidence, Situation, SkillChoice
from kcopilot.core.resources import search_path
from kcopilot.core.session import CRITICS, Attempt, Call, Plan
from kcopilot.memory.edits import MAX_EDITS
from kcopilot.proposers.replies import fenced, read_statement

_SKILLS_LISTED = 5
_HISTORY_LINES = 40
_LONGEST_PLAN = 4_000


class Prompt:
    """One role's evidence and, once memory has fitted that to the budget, its text."""

    def __init__(
        self,
        history: History,
        plan: Plan,
        situation: Situation,
        choices: list[SkillChoice],
        review: list[Evidence],
    ) -> None:
        self._history = history
        self._plan = plan
        self._review = review
        self._parent = history.attempt(plan.parent)
        self._failure = history.attempt(plan.repairs)
        self._leading = history.call(plan.follows)
        self._environment = _environment(*search_path("prompts"))
        swept = history.sweep_of(plan.parent) if plan.parent else None
        is_tuned = is_left_to_sweeps(history, plan)
        barred = SWEPT_SKILLS if is_tuned else frozenset()
        eligible = [
            c for c in choices if c.eligible and situation.use_memory and (c.pinned or c.id not in barred)
        ]
        self._context: dict[str, Any] = {
            "plan": plan,
            "language": situation.language,
            "spec": situation.spec,
            "machine": situation.machine,
            "diagnosis": situation.diagnosis,
            "options": history.session.options,
            "judge": history.session.options.judge,
            "parent": self._parent,
            "failure": self._failure,
            "leader": history.leader,
            "swept": swept,
            "is_tuned": is_tuned,
            "prepared": history.untuned(self._parent).prepares if self._parent else "",
            "skills": sorted(eligible, key=lambda choice: choice.id != plan.skill)[:_SKILLS_LISTED],
            "forced": next((choice for choice in choices if plan.forced and choice.id == plan.skill), None),
            "steps_left": max(history.session.options.steps - len(history.steps), 1),
            "gain": history.gain,
            "states": list(STATES),
            "most_edits": MAX_EDITS,
        }

    def evidence(self) -> list[Evidence]:
        """Whoever carries out a plan gets that in place of the figures and the past behind it."""
        role, history = self._plan.role, self._history
        if role in CRITICS:
            return [*self._review, *self._critiques()]
        pieces = [Evidence(name="task", text=history.session.task.source)]
        if shown := self._failure or self._parent:
            pieces.append(Evidence(name="kernel", text=shown.source))
        if self._failure:
            pieces.append(self._piece("errors", "log"))
        elif self._parent and self._parent.evaluation and not self._leading:
            pieces.append(self._piece("profile", "log"))
        if self._leading:
            text = self._leading.reply.strip()
            text = text if len(text) <= _LONGEST_PLAN else "[...]" + text[-_LONGEST_PLAN:]
            pieces.append(Evidence(name="diagnosis" if self._failure else "plan", text=text))
        if past := self._past():
            pieces.append(self._piece("history", "lines", past=past, tuned=self._tuned()))
        if history.hints and role != "explainer":
            pieces.append(self._piece("hints", "code", hints=history.hints))
        return pieces

    def render(self, texts: dict[str, str], entries: list[Entry]) -> str:
        return self._fill(self._plan.role, texts=texts, entries=entries)

    def stable_length(self, text: str) -> int:
        """How much of the prompt is the opening that all of the session's prompts share."""
        if self._plan.role in CRITICS:
            return 0
        opening = self._fill("parts/opening", texts={"task": self._history.session.task.source})
        return len(opening) if text.startswith(opening) else 0

    def _past(self) -> list[Attempt | Call]:
        """What was tried, with the most relevant last, since the first lines are the first to be cut."""
        history, plan = self._history, self._plan
        if self._failure:
            # The failure itself is shown in full.
            judged = history.repair_chain(self._failure.number)[:-1]
        elif self._leading:
            judged = []
        else:
            shown = {member.attempt.number for member in population(history)} | {plan.parent}
            seeds = {call.id for call in history.calls if call.plan.seed}
            judged = [
                attempt
                for attempt in history.attempts
                if attempt.evaluation and attempt.proposer != "sweep"
                if attempt.call not in seeds or attempt.number in shown
            ]
            judged.sort(key=lambda attempt: attempt.parent == plan.parent)
        since = history.latest.call if history.latest else 0
        wasted = [call for call in history.steps if call.state == "wasted" and call.id > since]
        return [*judged[-_HISTORY_LINES:], *self._alongside(), *wasted[-1:]]

    def _alongside(self) -> list[Attempt | Call]:
        """The ideas in flight on the same parent, which a new one should not repeat."""
        history, plan = self._history, self._plan
        if not plan.starts_an_idea:
            return []
        unjudged = [a for a in history.attempts if a.evaluation is None and a.proposer != "sweep"]
        calls = [
            call for call in history.in_flight if call.plan.role not in CRITICS and not call.plan.repairs
        ]
        return [
            *(attempt for attempt in unjudged if attempt.parent == plan.parent),
            *(history.call(call.plan.follows) or call for call in calls if call.plan.parent == plan.parent),
        ]

    def _tuned(self) -> dict[int | None, Attempt]:
        """The winners of sweeps, by the attempt that was swept."""
        return {a.parent: a for a in self._history.attempts if a.proposer == "sweep" and a.timing}

    def _critiques(self) -> list[Evidence]:
        """What the earlier stages of this review wrote."""
        latest = {call.plan.role: call.reply for call in self._history.calls if call.state == "used"}
        earlier = CRITICS[: CRITICS.index(self._plan.role)]
        return [Evidence(name=role, text=latest[role].strip(), form="lines") for role in earlier]

    def _piece(self, name: str, form: Literal["code", "log", "lines"], **context: Any) -> Evidence:
        return Evidence(name=name, text=self._fill(f"evidence/{name}", **context).strip(), form=form)

    def _fill(self, name: str, **context: Any) -> str:
        try:
            return self._environment.get_template(f"{name}.jinja").render(self._context | context)
        except (jinja2.TemplateError, UnicodeError) as error:
            raise UserError(
                f"The prompt template {name}.jinja cannot be filled: {error}.",
                f"Correct or remove your copies in {search_path('prompts')[0]}.",
            ) from None


@cache
def _environment(*folders: Path) -> jinja2.Environment:
    environment = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "fenced": fenced,
        "figure": _figure,
        "oneline": _oneline,
        "statement": read_statement,
    }
    return environment


def _figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _oneline(text: str, length: int = 240) -> str:
    words = " ".join(text.split())
    return words if len(words) <= length else words[:length] + "..."
