"""How much an entry is expected to help one prompt, and why."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kcopilot.core.facts import Role
from kcopilot.core.memory import Entry, Kind, Ledger, Situation, SkillChoice
from kcopilot.core.session import CRITICS
from kcopilot.memory.details import Details, signature
from kcopilot.memory.gates import check_gate
from kcopilot.memory.query import Query
from kcopilot.memory.scope import is_stale
from kcopilot.memory.terms import as_written, overlap

_REPAIRING: dict[Kind, float] = {"doc": 1.0, "note": 1.0, "insight": 0.9, "kernel": 0.2, "skill": 0.0}
_REVIEWING: dict[Kind, float] = {"doc": 0.0, "note": 0.5, "insight": 1.0, "kernel": 0.0, "skill": 0.4}
_WORTH: dict[Role, dict[Kind, float]] = {
    "generator": {"doc": 0.6, "note": 1.0, "insight": 0.7, "kernel": 1.0, "skill": 0.6},
    "planner": {"doc": 0.3, "note": 1.0, "insight": 1.0, "kernel": 0.5, "skill": 1.0},
    "optimiser": {"doc": 0.6, "note": 1.0, "insight": 0.8, "kernel": 1.0, "skill": 0.3},
    "diagnoser": _REPAIRING,
    "repairer": _REPAIRING,
    "policy_critic": _REVIEWING,
    "gap_critic": _REVIEWING,
    "update_critic": _REVIEWING,
}
_STALE, _OTHER_GPU = 0.3, 0.6
_PATIENCE = 8
"""An entry shown this often without once being used has lost half its worth."""
_BEST_STANDING = 1.5
_GAIN_WORTH_A_CARD = 0.04


class Appraisal(NamedTuple):
    benefit: float
    """About 1 for an entry that is sure to save a step."""
    reason: str


def is_wanted(kind: Kind, role: Role) -> bool:
    """Of skills, those beyond the planned one: a repair keeps to its plan."""
    return _WORTH[role][kind] > 0


def standing(ledger: Ledger) -> float:
    """Entries that cost and never help sink; those that help rise, to a point."""
    return min((_PATIENCE + ledger.used / 2 + 3 * ledger.helped) / (_PATIENCE + ledger.shown), _BEST_STANDING)


@dataclass
class Appraiser:
    situation: Situation
    role: Role
    query: Query
    choices: Mapping[str, SkillChoice]
    """Best first."""
    planned: str | None

    def __post_init__(self) -> None:
        self._operators = set(signature(self.situation.spec))
        self._ranks = {skill: rank for rank, skill in enumerate(self.choices)}

    def appraise(self, entry: Entry, indexed: Sequence[str]) -> Appraisal:
        if entry.id == self.planned:
            return Appraisal(1.0, "the planned skill")
        if entry.scope.session is not None:
            return Appraisal(1.0, "a note of this session")
        signs = self._skill_signs(entry) if entry.kind == "skill" else self._signs(entry, indexed)
        # Independent signs combine like chances. Squaring keeps weak matches from adding up to clutter.
        relevance = 1 - math.prod(1 - strength for strength in signs.values())
        discounts = self._discounts(entry)
        benefit = _WORTH[self.role][entry.kind] * relevance**2 * math.prod(discounts.values())
        reasons = sorted(signs, key=signs.__getitem__, reverse=True)[:2] or ["nothing matches"]
        return Appraisal(benefit, "; ".join(reasons + [why for why in discounts if why]))

    def _skill_signs(self, skill: Entry) -> dict[str, float]:
        if skill.id not in self.choices:
            return {}
        choice = self.choices[skill.id]
        # The critics read a card to judge its steps, whatever it promises.
        worth = (
            1.0 if self.role in CRITICS else min(max(choice.predicted_gain - 1, 0) / _GAIN_WORTH_A_CARD, 1)
        )
        return {choice.reason: worth * 0.95 ** self._ranks[skill.id]}

    def _signs(self, entry: Entry, indexed: Sequence[str]) -> dict[str, float]:
        details = Details.of(entry)
        strength, words = self.query.text_match(entry, indexed)
        mentions = ", ".join(as_written(word, f"{entry.title} {entry.text}") for word in words[:3])
        signs = {f"mentions {mentions}": 0.75 * strength}
        if failure := self.query.failure:
            for fragment in details.errors:
                verb = "says" if failure.quotes(fragment) else "resembles"
                signs[f'the error {verb} "{fragment}"'] = 0.9 * failure.match(fragment, self.query.rarity)
            # A note's fragments are often variants of one message, so only the best signs count.
            signs = dict(sorted(signs.items(), key=lambda sign: -sign[1])[:3])
        else:
            signs |= self._structural_signs(entry, details)
        return {why: strength for why, strength in signs.items() if strength > 0}

    def _structural_signs(self, entry: Entry, details: Details) -> dict[str, float]:
        diagnosis = self.situation.diagnosis
        shared = sorted(self._operators & {name.strip("_") for name in details.operators})
        if entry.kind == "doc":
            holds = check_gate(details.when, [], diagnosis.facts).allowed
            return {
                f"holds here: {', '.join(details.when)}": 0.5 * bool(details.when and holds),
                f"is about {', '.join(shared[:3])}": 0.5 * bool(shared and holds),
            }
        likeness = overlap(self._operators, set(details.operators))
        about_plan = self.planned in details.favours + details.opposes
        return {
            f"from a task with {likeness:.0%} of the same operators": likeness
            * (0.9 if entry.kind == "kernel" else 0.5),
            "from the same bottleneck": 0.45 * (diagnosis.state in details.states),
            f"is about {self.planned}": 0.5 * (about_plan and entry.kind == "insight"),
        }

    def _discounts(self, entry: Entry) -> dict[str, float]:
        ledger, factor = entry.ledger, standing(entry.ledger)
        # A skill's standing is its learned gain, which its rank already holds.
        discounts = {} if entry.kind == "skill" else {"": factor}
        if discounts and factor < 0.75:
            discounts = {f"sinking: shown {ledger.shown} times, helped {ledger.helped}": factor}
        if is_stale(entry, self.situation):
            discounts[f"stale: learned with {entry.scope.toolchain}"] = _STALE
        if entry.scope.gpu not in (None, self.situation.machine.gpu.name):
            discounts[f"learned on {entry.scope.gpu}"] = _OTHER_GPU
        return discounts
