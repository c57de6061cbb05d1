"""The cache policy: which of the candidates earn a place in the room that evidence and pins leave."""

from collections import Counter
from collections.abc import Callable, Sequence

from kcopilot.memory.retrieval import Candidate
from kcopilot.memory.terms import overlap

NEAR_DUPLICATE = 0.7
LEAST_BENEFIT = 0.06
LEAST_SCORE = 0.1
_REPETITION = 0.75
"""Each further entry of a kind is worth this much of what it would be alone."""
_ATTENTION = 100
"""Tokens charged to every entry for the distraction of one more topic, so that scraps do not win on size."""


def score(candidate: Candidate) -> float:
    """Expected benefit per thousand tokens."""
    return 1000 * candidate.benefit / (candidate.entry.tokens + _ATTENTION)


def select(
    candidates: Sequence[Candidate], pins: Sequence[Candidate], room: int, cost: Callable[[Candidate], int]
) -> tuple[list[Candidate], dict[str, str]]:
    """The entries to add, most wanted first, and by id why each of the others is out."""
    chosen: list[Candidate] = []
    refusals: dict[str, str] = {}
    kinds: Counter[str] = Counter()
    for candidate in _by_claim(candidates):
        entry = candidate.entry
        requested = candidate.planned or entry.scope.session is not None
        novelty = 1.0 if requested else _REPETITION ** kinds[entry.kind]
        if candidate.benefit < LEAST_BENEFIT or (score(candidate) < LEAST_SCORE and not requested):
            refusals[entry.id] = f"too little benefit for its tokens ({candidate.reason})"
        elif candidate.benefit * novelty < LEAST_BENEFIT:
            refusals[entry.id] = f"adds little to the entries already in ({candidate.reason})"
        elif not requested and (twin := _twin(candidate, [*pins, *chosen])):
            refusals[entry.id] = f"near-duplicate of {twin.entry.id}"
        elif cost(candidate) > room:
            refusals[entry.id] = f"does not fit: needs {cost(candidate)} tokens and {max(room, 0)} are left"
        else:
            chosen.append(candidate)
            kinds[entry.kind] += not requested
            room -= cost(candidate)
    return chosen, refusals


def _by_claim(candidates: Sequence[Candidate]) -> list[Candidate]:
    """By benefit per token, but the most useful entry goes first, or smaller ones could use up its room."""
    best = max(candidates, key=lambda item: (not item.planned, item.benefit, score(item)), default=None)
    return sorted(
        candidates, key=lambda item: (not item.planned, item is not best, -score(item), item.entry.id)
    )


def _twin(candidate: Candidate, others: Sequence[Candidate]) -> Candidate | None:
    return next((other for other in others if overlap(candidate.words, other.words) >= NEAR_DUPLICATE), None)
