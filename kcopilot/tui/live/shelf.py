"""The entries that the Memory pane lists, from memory as it is or from a prompt as it was."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from kcopilot.core.memory import Decision, Entry, Kind, Status
from kcopilot.core.session import Briefing

if TYPE_CHECKING:
    from kcopilot.memory.memory import Memory

MOST_PROPOSALS = 99

_STATUSES: dict[str, Status] = {"inbox": "proposed", "rejected": "rejected"}
_KINDS: dict[str, Kind] = {
    "skills": "skill",
    "insights": "insight",
    "kernels": "kernel",
    "notes": "note",
    "docs": "doc",
}
FILTERS = ("all", "inbox", "in prompt", "pinned", "evicted", "rejected", *_KINDS)
RECORDED_FILTERS = ("all", "in prompt", "pinned", "evicted")


@dataclass(frozen=True)
class Search:
    words: str = ""
    filter: str = "all"
    limit: int = 200


@dataclass(frozen=True)
class Shelf:
    """With no search: proposals, overrides, the entries at stake in the next step, then the rest."""

    search: Search
    entries: list[Entry]
    has_more: bool
    proposals: int
    """Whatever the search. It stops counting just above `MOST_PROPOSALS`."""


def at_stake(preview: Briefing | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The entries in the next prompt, and the skills that the next step could use."""
    if preview is None:
        return (), ()
    included = preview.working_set.included if preview.working_set else []
    return tuple(included), tuple(choice.id for choice in preview.choices if choice.eligible)


class ShelfReader:
    """It goes back to the database only when the search, memory or what is at stake has changed."""

    def __init__(self, memory: "Memory", session: int) -> None:
        self._memory = memory
        self._session = session
        self._listing = lru_cache(maxsize=1)(self._read_listing)
        self._shelf = lru_cache(maxsize=1)(self._read_shelf)

    def read(self, search: Search, preview: Briefing | None) -> Shelf:
        return self._shelf(search, *at_stake(preview), self._memory.revision())

    def _read_shelf(
        self, search: Search, included: tuple[str, ...], eligible: tuple[str, ...], revision: int
    ) -> Shelf:
        memory, session = self._memory, self._session
        proposals = len(memory.entries(session, status="proposed", limit=MOST_PROPOSALS + 1))
        if search.filter == "in prompt":
            entries = [memory.get(entry_id, session) for entry_id in included]
            return Shelf(search, _matching(entries, search, included), False, proposals)
        if search.filter in ("pinned", "evicted"):
            overridden = memory.store.entries.overridden(session)
            return Shelf(search, _matching(overridden, search, included), False, proposals)
        entries = self._listing(search, revision)
        has_more, entries = len(entries) > search.limit, entries[: search.limit]
        if search.filter == "all" and not search.words:
            urgent = [entry for entry in entries if entry.status == "proposed" or entry.override]
            relevant = [memory.get(entry_id, session) for entry_id in (*included, *eligible)]
            entries = list({entry.id: entry for entry in [*urgent, *relevant, *entries]}.values())
        return Shelf(search, entries, has_more, proposals)

    def _read_listing(self, search: Search, _revision: int) -> list[Entry]:
        kind, status = _KINDS.get(search.filter), _STATUSES.get(search.filter)
        return self._memory.entries(
            self._session, query=search.words, kind=kind, status=status, limit=search.limit + 1
        )


def recorded_shelf(briefing: Briefing | None, search: Search) -> Shelf:
    """The entries that were weighed for a stored prompt. It kept no kind, text or ledger of theirs."""
    decisions = briefing.working_set.decisions if briefing and briefing.working_set else []
    entries = [_entry(decision) for decision in decisions]
    proposals = sum(entry.status == "proposed" for entry in entries)
    return Shelf(search, _matching(entries, search, at_stake(briefing)[0]), False, proposals)


def _entry(decision: Decision) -> Entry:
    says = decision.reason.startswith
    return Entry(
        id=decision.id,
        kind="doc",
        title=decision.title,
        text="",
        status="proposed" if says("not approved") else "rejected" if says("rejected") else "active",
        override="pinned" if says("pinned") else "evicted" if says("evicted") else None,
        tokens=decision.tokens,
        origin="",
    )


def _matching(entries: Iterable[Entry], search: Search, included: tuple[str, ...]) -> list[Entry]:
    """For the few that need no index."""
    tests: dict[str, Callable[[Entry], bool]] = {
        "all": lambda entry: True,
        "in prompt": lambda entry: entry.id in included,
    }
    names = (search.filter, _KINDS.get(search.filter), _STATUSES.get(search.filter))
    passes = tests.get(search.filter, lambda e: any(v and v in names for v in (e.override, e.kind, e.status)))
    words = search.words.lower().split()
    return [
        entry
        for entry in entries
        if passes(entry) and all(word in f"{entry.id} {entry.title} {entry.text}".lower() for word in words)
    ]
