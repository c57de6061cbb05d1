"""What a prompt is looking for, and the shortlist of entries that the index offers for it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from kcopilot.core.memory import Entry, Evidence, Situation
from kcopilot.memory.catalogue import CONDITIONAL
from kcopilot.memory.details import signature
from kcopilot.memory.failures import POINTED_AT, Failure
from kcopilot.memory.terms import cue, terms
from kcopilot.store.memory import MemoryStore

# These bound the work of one search, however common its words are.
_MAX_TERMS = 40
_BASE_POSTINGS, _POSTINGS_PER_ENTRY = 3000, 0.5
_PAGE, _MAX_PAGES = 24, 12

_KERNEL_API = re.compile(r"\b(?:tl|libdevice|triton|cute|cutlass|wmma)(?:\.|::)\w+|\b__\w+(?=\()")
_TASK_API = re.compile(r"\b(?:nn|F|functional)\.(?!Module|Parameter|functional)(\w+)")
_TYPICAL_TERMS = 60
_HALF_RELEVANT = 2.5

_Test = Callable[[Entry], bool]


@dataclass(frozen=True)
class Query:
    emphasis: dict[str, float]
    """Words and identifiers, by how much they matter here."""
    cues: set[str]
    failure: Failure | None
    frequency: dict[str, int]
    rarity: dict[str, float]
    """Inverse document frequency, scaled from 0 (in every entry) to 1 (in one)."""

    @classmethod
    def build(
        cls, store: MemoryStore, situation: Situation, evidence: Sequence[Evidence], planned: Entry | None
    ) -> "Query":
        cues: set[str] = set()
        failure = _failure(situation, evidence)
        if failure:
            emphasis = failure.emphasis
            cues |= {cue("error", term) for term in _strongest(emphasis) if emphasis[term] >= POINTED_AT}
        else:
            emphasis = _topics(situation, evidence, planned)
            cues |= {CONDITIONAL, cue("state", situation.diagnosis.state)}
            cues |= {cue("op", name) for name in signature(situation.spec)}
        emphasis = {term: emphasis[term] for term in _strongest(emphasis)}
        frequency = store.search.frequencies([*emphasis, *cues])
        size = store.search.size() + 1
        rarity = {term: math.log(size / count) / math.log(size) for term, count in frequency.items()}
        return cls(emphasis, cues, failure, frequency, rarity)

    def shortlist(self, store: MemoryStore, session: int, is_usable: _Test) -> list[Entry]:
        """Structure and words are searched apart, so that a large folder of docs cannot bury the notes."""
        searches = (dict.fromkeys(self.cues, 1.0), self.emphasis)
        found = [entry for each in searches for entry in self._search(store, session, each, is_usable)]
        return list({entry.id: entry for entry in found}.values())

    def text_match(self, entry: Entry, indexed: Sequence[str]) -> tuple[float, list[str]]:
        """From 0 towards 1, and the terms that matched, weightiest first."""
        title = terms(entry.title)
        weights = {
            term: self.emphasis[term] * self.rarity.get(term, 0) * (2 if term in title else 1)
            for term in self.emphasis.keys() & indexed
        }
        total = sum(weights.values()) / math.sqrt(max(len(indexed) / _TYPICAL_TERMS, 1))
        return total / (total + _HALF_RELEVANT), sorted(weights, key=lambda term: (-weights[term], term))

    def _search(
        self, store: MemoryStore, session: int, emphasis: Mapping[str, float], is_usable: _Test
    ) -> Iterator[Entry]:
        postings = int(_BASE_POSTINGS + _POSTINGS_PER_ENTRY * store.search.size())
        numbers = store.search.ranked(self._affordable(emphasis, postings), _PAGE * _MAX_PAGES, postings)
        usable = 0
        for start in range(0, len(numbers), _PAGE):
            # The others are reported from the first page only, and further pages make up for them.
            for entry in store.entries.numbered(numbers[start : start + _PAGE], session):
                allowed = is_usable(entry)
                usable += allowed
                if allowed or start == 0:
                    yield entry
            if usable >= _PAGE // 2:
                return

    def _affordable(self, emphasis: Mapping[str, float], room: int) -> dict[str, float]:
        """The most telling terms whose posting lists are no longer than `room` together."""
        weights = {term: emphasis[term] * self.rarity[term] for term in emphasis if term in self.rarity}
        chosen: dict[str, float] = {}
        for term in sorted(weights, key=lambda term: (-weights[term], term)):
            if self.frequency[term] <= room or not chosen:
                chosen[term] = weights[term]
                room -= self.frequency[term]
        return chosen


def _strongest(emphasis: Mapping[str, float]) -> list[str]:
    return sorted(emphasis, key=lambda term: (-emphasis[term], -len(term), term))[:_MAX_TERMS]


def _failure(situation: Situation, evidence: Sequence[Evidence]) -> Failure | None:
    if situation.error is None:
        return None
    return Failure.read("\n".join([situation.error, *(item.text for item in evidence if item.form == "log")]))


def _topics(situation: Situation, evidence: Sequence[Evidence], planned: Entry | None) -> dict[str, float]:
    diagnosis = situation.diagnosis
    kernels = "\n".join(item.text for item in evidence if item.name == "kernel")
    weakest_first = [
        (0.3, _api_terms(kernels)),
        (0.5, terms(" ".join([diagnosis.state, *diagnosis.traits]).replace("_", " ")) if kernels else set()),
        (0.8, _api_terms(planned.text) | terms(planned.title) if planned else set()),
        (1.0, terms(" ".join(signature(situation.spec) + _TASK_API.findall(situation.task.source)))),
    ]
    return {term: weight for weight, found in weakest_first for term in found}


def _api_terms(source: str) -> set[str]:
    """Only whole names: `tl.make_block_ptr` is a lead, but `make` is not."""
    return {max(terms(name), key=len, default="") for name in set(_KERNEL_API.findall(source))} - {""}
