"""Packs one prompt under a hard budget: local evidence, then pins, then the entries that earn their place.

The budget is checked on the rendered prompt, so it holds whatever the template adds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kcopilot.core.errors import UserError
from kcopilot.core.facts import Role
from kcopilot.core.memory import Decision, Entry, Evidence, Section, WorkingSet
from kcopilot.memory.condense import Fitted, condense_log, keep_latest
from kcopilot.memory.retrieval import Candidate
from kcopilot.memory.selection import score, select
from kcopilot.memory.tokens import TokenCounter

Render = Callable[[dict[str, str], list[Entry]], str]
Texts = dict[str, Fitted]

HEADING_TOKENS = 40
"""Allowed for what a template puts round an entry's title and text."""
# A log or a history takes no more of the budget than this, even when there is room.
_LARGEST_SHARE = 0.2
_MOST_TOKENS = {"log": 1500, "lines": 4000}
_LEAST_TOKENS = 60


class BudgetError(UserError):
    """What may not be cut does not fit. `needed` is a budget that would do."""

    def __init__(self, cause: str, remedy: str, needed: int) -> None:
        super().__init__(cause, remedy)
        self.needed = needed


@dataclass
class Packer:
    role: Role
    evidence: Sequence[Evidence]
    budget: int
    render: Render
    count: TokenCounter

    def pack(self, candidates: Sequence[Candidate]) -> WorkingSet:
        pins = [candidate for candidate in candidates if candidate.pinned]
        least = self._fit(0.0)
        floor = self._tokens(least, pins)
        if floor > self.budget:
            raise self._too_small(least, pins, floor)
        texts = self._roomiest(pins) or least

        others = [candidate for candidate in candidates if not candidate.pinned and not candidate.barred]
        chosen, refusals = select(others, pins, self.budget - self._tokens(texts, pins), self._cost)
        while self._tokens(texts, pins + _in_prompt_order(chosen)) > self.budget:
            refusals[chosen.pop().entry.id] = "does not fit once the prompt is rendered"
        included = pins + _in_prompt_order(chosen)

        text = self._text(texts, included)
        return WorkingSet(
            role=self.role,
            text=text,
            budget=self.budget,
            tokens=self.count(text),
            calibrated=self.count.calibrated,
            sections=self._sections(texts, pins, included),
            decisions=self._decisions(candidates, included, refusals),
            pin_room=int((self.budget - floor) / self.count.ratio),
        )

    def _fit(self, generosity: float) -> Texts:
        """The evidence, from its shortest form at 0 to its longest at 1. Code is the same in both."""
        texts = {}
        for item in self.evidence:
            if item.form == "code":
                texts[item.name] = Fitted(item.text)
                continue
            most = min(_MOST_TOKENS[item.form], self.budget * _LARGEST_SHARE)
            limit = int(_LEAST_TOKENS + generosity * max(most - _LEAST_TOKENS, 0))
            shorten = condense_log if item.form == "log" else keep_latest
            texts[item.name] = shorten(item.text, limit, self.count)
        return texts

    def _roomiest(self, pins: list[Candidate]) -> Texts | None:
        attempts = (self._fit(generosity) for generosity in (1.0, 0.7, 0.45, 0.25, 0.1))
        return next((texts for texts in attempts if self._tokens(texts, pins) <= self.budget), None)

    def _text(self, texts: Texts, included: Sequence[Candidate]) -> str:
        fitted = {name: item.text for name, item in texts.items()}
        return self.render(fitted, [candidate.entry for candidate in included])

    def _tokens(self, texts: Texts, included: Sequence[Candidate]) -> int:
        return self.count(self._text(texts, included))

    def _cost(self, candidate: Candidate) -> int:
        return self.count.scale(candidate.entry.tokens + HEADING_TOKENS)

    def _too_small(self, texts: Texts, pins: list[Candidate], needed: int) -> BudgetError:
        """Neither code nor a pin is ever dropped to make a prompt fit: the engineer chooses."""
        bare = self._tokens(texts, [])
        if bare > self.budget:
            return BudgetError(
                f"The budget of {self.budget} tokens is too small: the {self.role}'s prompt needs {needed}.",
                f"Raise --budget to at least {needed}.",
                needed,
            )
        largest = sorted(pins, key=lambda pin: -pin.entry.tokens)[:3]
        names = ", ".join(f"{pin.entry.id} ({self.count.scale(pin.entry.tokens)} tokens)" for pin in largest)
        return BudgetError(
            f"The pins do not fit beside the {self.role}'s evidence: "
            f"the budget of {self.budget} tokens is {needed - self.budget} short.",
            f"Raise --budget to at least {needed}, or unpin something: {names}.",
            needed,
        )

    def _sections(self, texts: Texts, pins: list[Candidate], included: list[Candidate]) -> list[Section]:
        """Each is charged what the prompt grows by when it is added, so that they add up to the whole."""
        present = dict.fromkeys(texts, Fitted(""))
        so_far = self._tokens(present, [])
        sections = [Section(name="rules", tokens=so_far)]
        stages = [
            (name, item.cut, (present := present | {name: item}), pins[:0]) for name, item in texts.items()
        ]
        for name, cut, shown, entries in [
            *stages,
            ("pins", None, texts, pins),
            ("memory", None, texts, included),
        ]:
            tokens = self._tokens(shown, entries)
            sections.append(Section(name=name, tokens=tokens - so_far, cut=cut))
            so_far = tokens
        return sections

    def _decisions(
        self, candidates: Sequence[Candidate], included: list[Candidate], refusals: dict[str, str]
    ) -> list[Decision]:
        inside = {candidate.entry.id for candidate in included}
        left_out = _in_prompt_order(
            [candidate for candidate in candidates if candidate.entry.id not in inside]
        )
        return [
            Decision(
                id=candidate.entry.id,
                title=candidate.entry.title,
                tokens=self.count.scale(candidate.entry.tokens),
                score=round(score(candidate), 3),
                included=candidate.entry.id in inside,
                reason="pinned" if candidate.pinned else refusals.get(candidate.entry.id, candidate.reason),
            )
            for candidate in included + left_out
        ]


def _in_prompt_order(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (not candidate.planned, -candidate.benefit))
