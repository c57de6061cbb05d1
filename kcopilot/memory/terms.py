"""Turns text into search terms. Entries and queries go through the same functions."""

import re
import unicodedata
from collections.abc import Iterable, Set
from functools import lru_cache

_WORD = re.compile(r"\w+(?:\.[^\W\d]\w*)*")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<![su])s|e|y)$")
_LETTERS = re.compile(r"[a-z]+")
_LONGEST_WORD = 80
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """an and any are as at be been but by can do does each for from had has have if in into is it its
        may of on one or so such than that the their them then there these they this those to was we were
        what when where which while will with you your must self def import tl""",
    )
)


@lru_cache(maxsize=2**16)
def _word_terms(word: str) -> tuple[str, ...]:
    """`tl.make_block_ptr` is kept whole, and also gives `make_block_ptr`, `make`, `block` and `ptr`."""
    if len(word) > _LONGEST_WORD:
        return ()
    name = word.rsplit(".", 1)[-1]
    parts = [part.lower() for part in _PART.findall(word)]
    wholes = [whole.strip("_").lower() for whole in (word, name) if len(_PART.findall(whole)) > 1]
    stems = [_ENDING.sub("", part) for part in parts if part not in _STOP_WORDS]
    return tuple(term for term in wholes + stems if len(term) > 1 and not term.isdigit())


def terms(text: str) -> set[str]:
    """Lower-case, without accents, numbers, stop words or common endings."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return {term for word in set(_WORD.findall(text)) for term in _word_terms(word)}


def as_written(term: str, text: str) -> str:
    """The word of `text` that a term came from, for showing to people."""
    start = text.lower().find(term)
    ending = _LETTERS.match(text, start + len(term))
    return term + ending[0] if start >= 0 and ending else term


def cue(namespace: str, value: str) -> str:
    """A term for structure, such as `op:softmax`. No text yields one, so the two never collide."""
    return f"{namespace}:{re.sub(r'[^a-z0-9.]+', '_', value.lower()).strip('_')}"


def words_of(indexed: Iterable[str]) -> frozenset[str]:
    """An entry's terms without its cues."""
    return frozenset(term for term in indexed if ":" not in term)


def overlap(first: Set[str], second: Set[str]) -> float:
    """Jaccard's index: 1 for equal sets, 0 for disjoint or empty ones."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
