"""Gathers every entry that one prompt should consider, each with its expected benefit or the bar on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from kcopilot.core.facts import Role
from kcopilot.core.memory import Entry, Evidence, Situation
from kcopilot.memory.benefit import Appraisal, Appraiser
from kcopilot.memory.query import Query
from kcopilot.memory.scope import barred
from kcopilot.memory.skills import rank_skills
from kcopilot.memory.terms import words_of
from kcopilot.store.memory import MemoryStore


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    words: frozenset[str]
    benefit: float
    reason: str
    barred: bool = False
    planned: bool = False

    @property
    def pinned(self) -> bool:
        return self.entry.override == "pinned" and not self.barred


def gather(
    store: MemoryStore, situation: Situation, role: Role, evidence: Sequence[Evidence], skill: str | None
) -> list[Candidate]:
    overridden = store.entries.overridden(situation.session)
    if not situation.use_memory:
        return [Candidate(entry, frozenset(), 0.0, "memory is off", barred=True) for entry in overridden]

    skills = store.entries.skills(situation.session)
    choices = {choice.id: choice for choice in rank_skills(store, situation, skills)}
    planned = next((entry for entry in skills if entry.id == skill), None)
    query = Query.build(store, situation, evidence, planned)
    found = (
        overridden + store.entries.of_session(situation.session) + skills + query.shortlist(store, situation)
    )
    entries = {entry.id: entry for entry in found}
    indexed = store.search.terms(entries)
    appraiser = Appraiser(situation, role, query, choices, skill)

    def consider(entry: Entry) -> Candidate:
        terms = indexed.get(entry.id, frozenset())
        bar = barred(entry, situation)
        wanted = entry.override == "pinned" or entry.id == skill
        if not bar and not wanted and entry.id in choices and not choices[entry.id].eligible:
            bar = choices[entry.id].reason
        if bar:
            return Candidate(entry, frozenset(), 0.0, bar, barred=True)
        appraisal = (
            Appraisal(1.0, "the planned skill") if entry.id == skill else appraiser.appraise(entry, terms)
        )
        return Candidate(entry, words_of(terms), *appraisal, planned=entry.id == skill)

    return [consider(entry) for entry in entries.values()]
