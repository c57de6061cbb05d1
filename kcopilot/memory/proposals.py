"""Files what was learned as proposals: merged rather than piled up, and never changing approved text."""

from dataclasses import dataclass

from kcopilot.core.memory import Entry
from kcopilot.memory.catalogue import file_entry
from kcopilot.memory.terms import overlap, terms, words_of
from kcopilot.store.memory import MemoryStore

_MAX_EVIDENCE = 8
_SAME_IDEA = 0.6
_LOOKALIKES = 20
_SEARCH_DEPTH = 5000
_STANCE = ("source", "favours", "opposes", "defines_state")


@dataclass
class Inbox:
    store: MemoryStore
    auto_approve: bool

    def propose(self, draft: Entry) -> Entry | None:
        """The entry as it now stands, or None when the engineer has already ruled on it."""
        old = self.store.entries.get(draft.id)
        if old is None:
            file_entry(self.store, draft.model_copy(update={"status": "proposed"}))
        elif old.status == "rejected":
            return None
        else:
            evidence = list(dict.fromkeys(old.evidence + draft.evidence))[-_MAX_EVIDENCE:]
            if old.status == "active" and not self.auto_approve:
                # Seen again, it is no longer stale, but its words are the ones that were approved.
                scope = old.scope.model_copy(
                    update={"toolchain": old.scope.toolchain and draft.scope.toolchain}
                )
                file_entry(self.store, old.model_copy(update={"evidence": evidence, "scope": scope}))
                return None
            file_entry(self.store, draft.model_copy(update={"evidence": evidence}))
        if self.auto_approve:
            self.store.overrides.write(draft.id, "status", "active")
        return self.store.entries.get(draft.id)

    def propose_text(self, draft: Entry) -> Entry | None:
        """For a model's words, which differ each time that it has the same idea."""
        twin = self._twin(draft)
        if twin and twin.origin != draft.origin:
            return None
        return self.propose(draft.model_copy(update={"id": twin.id}) if twin else draft)

    def withdraw(self, entry_id: str) -> None:
        """Take back a proposal that later evidence contradicts, unless the engineer has ruled on it."""
        entry = self.store.entries.get(entry_id)
        if entry and (entry.status == "proposed" or (self.auto_approve and entry.status == "active")):
            self.store.entries.retire(entry_id)

    def _twin(self, draft: Entry) -> Entry | None:
        words = terms(f"{draft.title}\n{draft.text}")
        frequency = self.store.search.frequencies(words)
        weights = {term: frequency[term] ** -0.5 for term in frequency}
        numbers = self.store.search.ranked(weights, _LOOKALIKES, _SEARCH_DEPTH)
        alike = {
            entry.id: entry
            for entry in self.store.entries.numbered(numbers, None)
            if entry.kind == draft.kind and all(entry.data.get(key) == draft.data.get(key) for key in _STANCE)
            if entry.scope.gpu in (None, draft.scope.gpu)
        }
        likeness = {
            name: overlap(words, words_of(held)) for name, held in self.store.search.terms(alike).items()
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        return alike[best] if best and likeness[best] >= _SAME_IDEA else None
