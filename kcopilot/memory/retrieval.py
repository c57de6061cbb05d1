"""Gathers every entry that one prompt should consider, each with its expected benefit or the bar on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kcopilot.core.facts import Role
from kcopilot.core.memory import Entry, Evidence, Situation, SkillChoice
from kcopilot.core.session import CRITICS
from kcopilot.memory.benefit import Appraiser, is_wanted
from kcopilot.memory.clutter import clutter
from kcopilot.memory.gradient import unreviewed
from kcopilot.memory.query import Query
from kcopilot.memory.scope import barred
from kcopilot.memory.skills import rank_skills
from kcopilot.memory.terms import words_of
from kcopilot.store.memory import MemoryStore


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    benefit: float
    reason: str
    barred: bool = False
    planned: bool = False
    indexed: Sequence[str] = ()

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.indexed)

    @property
    def pinned(self) -> bool:
        return self.entry.override == "pinned" and not self.barred


def gather(
    store: MemoryStore,
    situation: Situation,
    role: Role,
    evidence: Sequence[Evidence],
    skill: str | None,
    leave_out: Mapping[str, str],
) -> list[Candidate]:
    overridden = store.entries.overridden(situation.session)
    if not situation.use_memory:
        return [Candidate(entry, 0.0, "memory is off", barred=True) for entry in overridden]

    skills = store.entries.skills(situation.session) if is_wanted("skill", role) else []
    if role in CRITICS:
        choices = _under_review(store, situation, skills)
        leave_out = {s.id: "no step under review used it" for s in skills if s.id not in choices} | {
            **leave_out
        }
    else:
        choices = {choice.id: choice for choice in rank_skills(store, situation, skills)} if skills else {}
    planned = store.entries.get(skill, situation.session) if skill else None
    query = Query.build(store, situation, evidence, planned)

    def bar_on(entry: Entry) -> str | None:
        bar = _bar(entry, situation, choices, skill)
        if bar or entry.override == "pinned":
            return bar
        return leave_out.get(entry.id) or clutter(store, entry, situation, role, evidence)

    def is_usable(entry: Entry) -> bool:
        """Skills are all considered anyway, so they must not take another entry's place."""
        return entry.kind != "skill" and is_wanted(entry.kind, role) and not bar_on(entry)

    shortlist = query.shortlist(store, situation.session, is_usable)
    found = overridden + store.entries.of_session(situation.session) + skills + shortlist
    entries = {entry.id: entry for entry in [*found, planned] if entry}
    bars = {entry.id: bar_on(entry) for entry in entries.values()}
    indexed = store.search.terms([entry_id for entry_id, bar in bars.items() if not bar])
    appraiser = Appraiser(situation, role, query, choices, skill)

    def consider(entry: Entry) -> Candidate:
        if bar := bars[entry.id]:
            return Candidate(entry, 0.0, bar, barred=True)
        terms = indexed.get(entry.id, [])
        return Candidate(entry, *appraiser.appraise(entry, terms), planned=entry.id == skill, indexed=terms)

    return [consider(entry) for entry in entries.values()]


def _under_review(store: MemoryStore, situation: Situation, skills: list[Entry]) -> dict[str, SkillChoice]:
    """The most used first. Their gates were open when they were used, whatever they are now."""
    uses = Counter(step.skill for step in unreviewed(store, situation))
    used = rank_skills(store, situation, [skill for skill in skills if skill.id in uses])
    return {
        choice.id: choice.model_copy(update={"eligible": True, "reason": "used by the steps under review"})
        for choice in sorted(used, key=lambda choice: -uses[choice.id])
    }


def _bar(
    entry: Entry, situation: Situation, choices: dict[str, SkillChoice], skill: str | None
) -> str | None:
    """A skill whose gate is shut is out, unless it is pinned or the plan has named it all the same."""
    choice = choices.get(entry.id)
    gated = choice and not choice.eligible and not choice.pinned and entry.id != skill
    return barred(entry, situation) or (choice.reason if choice and gated else None)
