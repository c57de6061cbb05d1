"""Cuts a document into passages, at its headings or definitions, each small enough to earn a place."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from kcopilot.memory.catalogue import fenced
from kcopilot.memory.htmltext import html_sections
from kcopilot.memory.tokens import estimate_tokens

Format = Literal["markdown", "text", "html", "python", "cuda"]
Sections = list[tuple[str, str]]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".rst", ".txt", ".text"), "text"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".py": "python",
    **dict.fromkeys((".cu", ".cuh", ".h", ".hpp", ".inl", ".cpp", ".cc"), "cuda"),
}
PASSAGE_TOKENS = 700

_LONGEST_LINE = 1000
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HASH_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_MARKDOWN_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_REST_UNDERLINE = re.compile(r"""([=\-~^"'`#*+])\1{2,}\s*""")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w-]*:.*?\n---\n", re.DOTALL)
_LEADING_COMMENT = re.compile(r"\A\s*(?:/\*.*?\*/|(?:(?:#(?!\w)|//).*?\n)+)", re.DOTALL)
_LICENCE = re.compile(r"copyright|SPDX-License", re.IGNORECASE)
_SCAFFOLDING = re.compile(
    r"^(?:(?:import |from \S+ import |# *(?:include|pragma once|ifndef|endif)|namespace |\}).*|[;/]+)$\n?",
    re.MULTILINE,
)
_FEWEST_LOOSE_WORDS = 12


class Passage(NamedTuple):
    heading: str
    text: str
    part: int
    parts: int
    """A long section comes in several."""


def passages(text: str, form: Format) -> list[Passage]:
    splitters: dict[Format, Callable[[str], Sections]] = {
        "markdown": lambda text: _prose_sections(_FRONT_MATTER.sub("", text), markdown=True),
        "text": lambda text: _prose_sections(text, markdown=False),
        "html": html_sections,
        "python": lambda text: _source_sections(text, "python"),
        "cuda": lambda text: _source_sections(text, "cuda"),
    }
    found = []
    for heading, body in splitters[form](text):
        pieces = list(_pieces(body))
        found += [Passage(heading, piece, part, len(pieces)) for part, piece in enumerate(pieces, 1)]
    return found


def _prose_sections(text: str, *, markdown: bool) -> Sections:
    underline = _MARKDOWN_UNDERLINE if markdown else _REST_UNDERLINE
    sections: list[tuple[str, list[str]]] = [("", [])]
    fence = None
    for line in text.split("\n"):
        body = sections[-1][1]
        if fence is None and markdown and (heading := _HASH_HEADING.fullmatch(line)):
            sections.append((heading[1].rstrip("# \t"), []))
        elif fence is None and underline.fullmatch(line) and _ends_in_title(body, underline):
            title = body.pop().strip()
            if body and underline.fullmatch(body[-1]):
                body.pop()
            sections.append((title, []))
        else:
            body.append(line)
            fence = _fence_after(line, fence) if markdown else None
    return [(heading, "\n".join(body)) for heading, body in sections]


def _ends_in_title(body: list[str], underline: re.Pattern[str]) -> bool:
    """A title stands alone: above it is nothing, a blank line or an overline."""
    above = body[-2] if len(body) > 1 else ""
    return bool(body and re.search(r"\w", body[-1])) and (
        not above.strip() or bool(underline.fullmatch(above))
    )


def _fence_after(line: str, fence: str | None) -> str | None:
    """The opening line of the code block that is open after `line`."""
    marker = _FENCE.match(line)
    if marker is None:
        return fence
    if fence is None:
        return None if "`" in line[marker.end() :] else line.strip()
    return None if line.strip() == marker[1] and marker[1].startswith(_closing(fence)) else fence


def _closing(fence: str) -> str:
    return fence[: len(fence) - len(fence.lstrip(fence[0]))]


def _source_sections(text: str, language: Literal["python", "cuda"]) -> Sections:
    """Each definition, and what lies between them: a tutorial's prose, macros, tables of constants."""
    from kcopilot.analysis.features import split_source  # Loads the grammars.

    if (comment := _LEADING_COMMENT.match(text)) and _LICENCE.search(comment[0]):
        text = text[comment.end() :]
    definitions = split_source(text, language)
    between, position = [], 0
    for _, source in definitions:
        if (start := text.find(source, position)) >= 0:
            between.append(text[position:start])
            position = start + len(source)
    loose = re.sub(r"\n{3,}", "\n\n", _SCAFFOLDING.sub("", "".join([*between, text[position:]]))).strip()
    if not definitions:
        loose = text.strip()
    keep_loose = len(loose.split()) >= (_FEWEST_LOOSE_WORDS if definitions else 1)
    return [(name, fenced(source, language)) for name, source in [("", loose)] * keep_loose + definitions]


def _pieces(body: str) -> Iterator[str]:
    """Breaks at a blank line if one comes in time. A code block that is cut is closed and opened again."""
    lines: list[str] = []
    tokens, fence = 0, None
    for line in _short_lines(body):
        cost = estimate_tokens(line) + 1
        at_paragraph = not line.strip() and tokens > (0.8 if fence else 0.6) * PASSAGE_TOKENS
        if at_paragraph or (lines and tokens + cost > PASSAGE_TOKENS):
            yield from _finished([*lines, _closing(fence)] if fence else lines)
            lines, tokens = [fence] if fence else [], 0
        lines.append(line)
        tokens += cost
        fence = _fence_after(line, fence)
    yield from _finished(lines)


def _finished(lines: list[str]) -> Iterator[str]:
    if any(re.search(r"\w", line) for line in lines if not _FENCE.match(line)):
        yield "\n".join(lines).strip("\n")


def _short_lines(body: str) -> Iterator[str]:
    """An unwrapped paragraph is broken at spaces, so that it can be shared between pieces."""
    for line in body.split("\n"):
        start = 0
        while len(line) - start > _LONGEST_LINE:
            end = (
                line.rfind(" ", start + _LONGEST_LINE // 2, start + _LONGEST_LINE) + 1
                or start + _LONGEST_LINE
            )
            yield line[start:end].rstrip()
            start = end
        yield line[start:].rstrip()
