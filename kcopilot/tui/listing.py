"""Source code as highlighted lines, alone or merged with an earlier version. Too slow for the UI thread."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal

from pygments.token import Token  # type: ignore[import-untyped]
from textual.content import Content, Span

from kcopilot.tui.text import MUTED, plain, text

MAX_CHARACTERS = 60_000
MAX_LINES = 1_500

_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*\n?", re.MULTILINE)
_STYLES = {
    Token.Comment: "dim italic",
    Token.Comment.Preproc: "$accent",
    Token.Keyword: "$accent",
    Token.Keyword.Constant: "$warning",
    Token.Keyword.Type: "$secondary",
    Token.Operator.Word: "$accent",
    Token.Name.Builtin: "$secondary",
    Token.Name.Class: "bold $primary",
    Token.Name.Decorator: "$warning",
    Token.Name.Function: "bold $primary",
    Token.Number: "$warning",
    Token.String: "$success",
    Token.String.Doc: "dim italic",
}


@dataclass(frozen=True)
class Line:
    content: Content
    number: int | None = None
    """None for a line that was removed, and for prose."""
    kind: Literal["same", "added", "removed", "prose"] = "same"


Listing = tuple[Line, ...]


@lru_cache(maxsize=64)
def listing_of(source: str) -> Listing:
    """Of a long file, the beginning and a line that says so."""
    whole = source.rstrip("\n")
    shown = "\n".join(whole[:MAX_CHARACTERS].split("\n")[:MAX_LINES])
    rows = _highlighted(plain(shown)).split(allow_blank=True)
    lines = tuple(Line(row, number) for number, row in enumerate(rows, start=1))
    if hidden := len(whole) - len(shown):
        return (*lines, Line(text((f"{hidden:,} more characters are not shown.", MUTED)), kind="prose"))
    return lines


@lru_cache(maxsize=64)
def diff_of(earlier: str, source: str) -> Listing:
    """All of `source`, with each line that it dropped from `earlier` where that line stood."""
    old, new = listing_of(earlier), listing_of(source)
    before, after = ([line.content.plain for line in side] for side in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after)
    lines: list[Line] = []
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        if change == "equal":
            lines += new[start:end]
        else:
            lines += (Line(line.content, kind="removed") for line in old[old_start:old_end] if line.number)
            lines += (replace(line, kind="added") if line.number else line for line in new[start:end])
    return tuple(lines)


def reply_listing(reply: str) -> Listing:
    """A reply that is still arriving: its prose, and its code blocks, of which the last may be open."""
    lines: list[Line] = []
    for index, piece in enumerate(_FENCE.split(reply)):
        if piece.strip():
            prose = Line(text(piece.strip()[-MAX_CHARACTERS:]), kind="prose")
            lines += listing_of(piece) if index % 2 else [prose]
    return tuple(lines[-MAX_LINES:])


def _highlighted(code: str) -> Content:
    spans, start = [], 0
    for kind, piece in _python_tokens(code):
        if style := next((_STYLES[family] for family in kind.split()[::-1] if family in _STYLES), None):
            spans.append(Span(start, min(start + len(piece), len(code)), style))
        start += len(piece)
    return Content(code, spans)


def _python_tokens(code: str) -> Iterator[tuple[Any, str]]:
    """A CUDA candidate keeps its kernels in a string, which is read as CUDA."""
    for is_string, run in groupby(_tokens(code, "python"), key=lambda token: token[0] in Token.String):
        tokens = list(run)
        literal = "".join(piece for _, piece in tokens)
        if is_string and "__global__" in literal:
            start = len(literal) - len(literal.lstrip("rRfF\"'"))
            end = len(literal.rstrip("\"'"))
            inside = _tokens(literal[start:end], "cuda")
            tokens = [(Token.String, literal[:start]), *inside, (Token.String, literal[end:])]
        yield from tokens


def _tokens(code: str, language: str) -> Iterator[tuple[Any, str]]:
    from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]  # No first frame needs it.

    return ((kind, piece) for _, kind, piece in get_lexer_by_name(language).get_tokens_unprocessed(code))
