"""Fills the templates in prompts/ from a session's history. The words are all theirs."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kcopilot.agent.history import History
from kcopilot.analysis.diagnosis import STATES
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Evidence, Situation, SkillChoice
from kcopilot.core.resources import search_path
from kcopilot.core.session import CRITICS, Attempt, Call, Plan
from kcopilot.memory.gradient import UPDATE_SCHEMA
from kcopilot.proposers.replies import fenced

_SKILLS_LISTED = 5
_HISTORY_LINES = 40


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
        self._environment = _environment(*search_path("prompts"))
        eligible = [choice for choice in choices if choice.eligible and situation.use_memory]
        self._context: dict[str, Any] = {
            "plan": plan,
            "language": situation.language,
            "spec": situation.spec,
            "machine": situation.machine,
            "diagnosis": situation.diagnosis,
            "judge": history.session.options.judge,
            "parent": self._parent,
            "failure": self._failure,
            "skills": sorted(eligible, key=lambda choice: choice.id != plan.skill)[:_SKILLS_LISTED],
            "gain": history.gain,
            "states": list(STATES),
            "schema": UPDATE_SCHEMA,
        }

    def evidence(self) -> list[Evidence]:
        if self._plan.role in CRITICS:
            return [*self._review, *self._critiques()]
        pieces = [Evidence(name="task", text=self._history.session.task.source)]
        if shown := self._failure or self._parent:
            pieces.append(Evidence(name="kernel", text=shown.source))
        if self._failure:
            pieces.append(self._piece("errors", "log"))
        elif self._parent:
            pieces.append(self._piece("profile", "log"))
        if past := self._past():
            pieces.append(self._piece("history", "lines", past=past))
        return pieces

    def render(self, texts: dict[str, str], entries: list[Entry]) -> str:
        return self._fill(self._plan.role, texts=texts, entries=entries)

    def _past(self) -> list[Attempt | Call]:
        """What was tried, with the most relevant last, since the first lines are the first to be cut."""
        history = self._history
        judged = [attempt for attempt in history.attempts if attempt.evaluation]
        if self._failure:
            judged = history.repair_chain(self._failure.number)
        judged.sort(key=lambda attempt: attempt.parent == self._plan.parent)
        since = history.latest.call if history.latest else 0
        wasted = [call for call in history.steps if call.state == "wasted" and call.id > since]
        return [*judged[-_HISTORY_LINES:], *wasted[-1:]]

    def _critiques(self) -> list[Evidence]:
        """What the earlier stages of this review wrote."""
        latest = {call.plan.role: call.reply for call in self._history.calls if call.state == "used"}
        earlier = CRITICS[: CRITICS.index(self._plan.role)]
        return [Evidence(name=role, text=latest[role].strip(), form="lines") for role in earlier]

    def _piece(self, name: str, form: Literal["log", "lines"], **context: Any) -> Evidence:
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
    environment.filters |= {"fenced": fenced, "figure": _figure, "oneline": _oneline}
    return environment


def _figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _oneline(text: str, length: int = 240) -> str:
    words = " ".join(text.split())
    return words if len(words) <= length else words[:length] + "..."
