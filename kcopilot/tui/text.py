"""Styled text that is never parsed as markup, and blocks of it that fit themselves to a width.

Everything on screen is made by `text` or `line`, so brackets stay brackets and no control character of a
model, a compiler or a file name reaches the terminal.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from textual.content import Content, Span

Part = str | tuple[str, str] | Content
"""Bare text, text with a style, or what these functions have already made."""
Block = Callable[[int], Iterable[Content]]
"""Gives its rows for a width."""

GOOD, BAD, WARN, ACCENT, MUTED = "$success", "$error", "$warning", "$primary", "dim"

# Control characters, line separators, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NARROWEST = 8
_LONGEST_LINE = 2_000
_LONGEST_WRAPPED = 20_000
LONGEST_TEXT = 400_000


def plain(raw: str) -> str:
    """With control characters spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], raw).expandtabs(4)


def shorten(raw: str, length: int) -> str:
    return raw if len(raw) <= length else raw[: length - 1] + "…"


def clip(raw: str, length: int = LONGEST_TEXT) -> str:
    """Both ends of a text that is too long to lay out, and how much lies between them."""
    if len(raw) <= length:
        return raw
    half = length // 2
    return f"{raw[:half]}\n… {len(raw) - 2 * half:,} characters are not shown …\n{raw[-half:]}"


def text(*parts: Part) -> Content:
    return _assembled(parts, lambda raw: plain(clip(raw)))


def line(*parts: Part) -> Content:
    """For titles and cells, where a line break becomes a space."""
    return _assembled(parts, lambda raw: plain(shorten(raw, _LONGEST_LINE)).replace("\n", " "))


def joined(parts: Iterable[Part | None], separator: str = " · ") -> Content:
    """Leaves out what is None or empty."""
    return line((separator, MUTED)).join(line(part) for part in parts if part)


def badge(label: str, colour: str) -> Content:
    return line((f" {label} ", f"bold reverse {colour}"))


def cell(content: Content, width: int, *, right: bool = False) -> Content:
    """Exactly `width` wide."""
    content = content.truncate(width, ellipsis=True) if width > 0 else Content()
    gap = " " * (width - content.cell_length)
    return Content.assemble(gap, content) if right else Content.assemble(content, gap)


def first_that_fits(width: int, *choices: Content) -> Content:
    """The last one is cut short if need be."""
    fitting = (choice for choice in choices if choice.cell_length <= width)
    return next(fitting, choices[-1].truncate(max(width, 1), ellipsis=True))


def paragraph(*parts: Part, lead: Part = "") -> Block:
    """Wrapped at spaces. The rows after the first are indented as far as `lead` is wide."""

    def rows(width: int) -> Iterator[Content]:
        prefix = line(lead)
        room = max(width - prefix.cell_length, _NARROWEST)
        for whole in _lines(parts):
            for row in [whole] if whole.cell_length <= room else whole.wrap(room):
                yield prefix + row
                prefix = Content.blank(prefix.cell_length)

    return rows


def note(sentence: str) -> Block:
    return paragraph((sentence, MUTED))


def spread(left: Content, right: Content) -> Block:
    """One row with `right` at its right end. `left` gives way."""
    return lambda width: [cell(left, width - right.cell_length - 1) + " " + right]


def heading(title: str) -> Block:
    def rows(width: int) -> list[Content]:
        label = line((title, "bold"), " ")
        return [label + line(("─" * (width - label.cell_length), "$foreground 20%"))]

    return rows


def blank(width: int) -> list[Content]:
    return [Content()]


def _lines(parts: tuple[Part, ...]) -> Iterator[Content]:
    """A lone text is made line by line, so that the first rows of a long one cost no more than themselves."""
    if len(parts) == 1 and isinstance(parts[0], str):
        return (text(shorten(row, _LONGEST_WRAPPED)) for row in clip(parts[0]).split("\n"))
    return iter(text(*parts).split(allow_blank=True))


def _assembled(parts: tuple[Part, ...], clean: Callable[[str], str]) -> Content:
    """In one pass, since every row on the screen comes through here."""
    if len(parts) == 1 and isinstance(parts[0], Content):
        return parts[0]
    pieces: list[str] = []
    spans: list[Span] = []
    start = 0
    for part in parts:
        if isinstance(part, Content):
            piece = part.plain
            spans += (Span(span.start + start, span.end + start, span.style) for span in part.spans)
        else:
            raw, style = (part, "") if isinstance(part, str) else part
            piece = clean(raw)
            if style and piece:
                spans.append(Span(start, start + len(piece), style))
        pieces.append(piece)
        start += len(piece)
    return Content("".join(pieces), spans, strip_control_codes=False)
