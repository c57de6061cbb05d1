"""Shortens logs and lists of lines to a number of tokens. What is left out is always marked."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kcopilot.memory.catalogue import plain

Count = Callable[[str], int]

_LONGEST_LINE = 400
_LONGEST_VERDICT = 1000
"""The first line is the evaluator's own explanation, whose end holds the figures and the hints."""
_MOST_CHARACTERS_A_TOKEN = 16
# Of a huge log only the two ends are read: causes come first from compilers and last from Python.
_END_CHARACTERS = 60_000
_CAUSES = ("error", "exception", "fatal", "assert", "failed", "out of ", "outof")
_MISSES_BEFORE_FULL = 20
_CARET = re.compile(r"[\s|]*[~^]+\s*")
_FRAME = re.compile(r'\s*File "')
_LIBRARY_FRAME = re.compile(r'\s*File ".*(site-packages|dist-packages|/lib/python|<frozen)')
_NUMBER = re.compile(r"\d+")


class Fitted(NamedTuple):
    text: str
    cut: str | None = None


def _gap(lines: int) -> str:
    return f"[{lines} {'line' if lines == 1 else 'lines'} left out]"


def keep_latest(text: str, limit: int, count: Count) -> Fitted:
    """Drops the oldest lines first."""
    lines = text.rstrip("\n").split("\n")
    if _fits(text, limit, count):
        return Fitted(text)
    room, first = limit - count(_gap(len(lines))), len(lines)
    while first and (room := room - count(lines[first - 1]) - 1) >= 0:
        first -= 1
    shortened = "\n".join([_gap(first), *lines[first:]])
    if first == 0 or (first == len(lines) and count(text[: 2 * _END_CHARACTERS]) <= count(shortened)):
        return Fitted(text)
    return Fitted(shortened, f"the oldest {first} of {len(lines)} lines")


def condense_log(text: str, limit: int, count: Count) -> Fitted:
    """Keeps the first line whatever the limit, then errors, the code they point at, and the rest."""
    total = text.rstrip("\n").count("\n") + 1
    numbered, order = _survey(text.rstrip("\n"), total)
    whole = "\n".join(numbered.values())
    if len(numbered) == total and _fits(whole, limit, count):
        return Fitted(whole, None if whole == plain(text).rstrip("\n") else "the ends of long lines")
    gap_tokens = count(_gap(total)) + 1
    kept: set[int] = set()
    shapes: set[str] = set()
    room, misses = limit - gap_tokens, 0
    for number in order:
        line = numbered[number]
        # A flood repeats one message with different numbers.
        shape = _NUMBER.sub("0", line.strip())
        if shape in shapes and not _CARET.fullmatch(line):
            continue
        isolated = number - 1 not in kept and number + 1 not in kept and number > 0
        cost = count(line) + 1 + gap_tokens * isolated
        if cost <= room or not kept:
            kept.add(number)
            shapes.add(shape)
            room -= cost
        elif (misses := misses + 1) > _MISSES_BEFORE_FULL:
            break
    return Fitted(_with_gaps(numbered, kept, total), f"{total - len(kept)} of {total} lines")


def _fits(text: str, limit: int, count: Count) -> bool:
    return len(text) <= limit * _MOST_CHARACTERS_A_TOKEN and count(text) <= limit


@lru_cache(maxsize=4)
def _survey(text: str, total: int) -> tuple[dict[int, str], list[int]]:
    """The lines by number, and their numbers by importance. A log is condensed to several sizes in turn."""
    numbered = _read_lines(text, total)
    return numbered, _by_importance(numbered)


def _read_lines(text: str, total: int) -> dict[int, str]:
    if len(text) <= 2 * _END_CHARACTERS:
        numbered = dict(enumerate(plain(text).split("\n")))
    else:
        tail = plain(text[-_END_CHARACTERS:]).split("\n")
        numbered = dict(enumerate(tail, total - len(tail)))
        numbered |= enumerate(plain(text[:_END_CHARACTERS]).split("\n"))
    return {
        number: _capped(line, _LONGEST_LINE if number else _LONGEST_VERDICT)
        for number, line in sorted(numbered.items())
    }


def _capped(line: str, longest: int) -> str:
    return line if len(line) <= longest else f"{line[:longest]} [cut]"


def _by_importance(numbered: dict[int, str]) -> list[int]:
    filled = [number for number, line in numbered.items() if line.strip()] or [0]
    ranks = dict.fromkeys(filled, 5)

    def promote(rank: int, *numbers: int) -> None:
        ranks.update({number: rank for number in numbers if ranks.get(number, 0) > rank})

    library = {n + offset for n in filled if _LIBRARY_FRAME.match(numbered[n]) for offset in (0, 1)}
    for number in filled:
        line = numbered[number]
        if number in library or (number - 1 in library and _CARET.fullmatch(line)):
            ranks[number] = 6
        elif _CARET.fullmatch(line):
            promote(3, number - 1, number, number + 1)
        elif _FRAME.match(line):
            promote(4, number, number + 1)
        elif any(map(line.lower().__contains__, _CAUSES)):
            promote(2, number)
            promote(4, number + 1)
    promote(0, filled[0])
    promote(1, filled[-1])
    return sorted(ranks, key=lambda number: (ranks[number], number))


def _with_gaps(numbered: dict[int, str], kept: set[int], total: int) -> str:
    lines, expected = [], 0
    for number in sorted(kept):
        lines += [_gap(number - expected)] * (number > expected) + [numbered[number]]
        expected = number + 1
    return "\n".join(lines + [_gap(total - expected)] * (total > expected))
