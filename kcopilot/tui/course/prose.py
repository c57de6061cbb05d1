"""A lesson's Markdown as blocks for a page. HTML and markup in it stay text."""

from collections.abc import Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from textual.content import Content

from kcopilot.tui.listing import listing_of
from kcopilot.tui.text import ACCENT, MUTED, Block, Part, blank, cell, heading, line, paragraph, text

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_STYLES = {"strong": "bold", "em": "italic", "link": "underline"}
_WIDEST = 78
"""Longer lines are hard to read."""
_CODE = "$secondary"
_GLUE, _LONGEST_GLUED = "\ue000", 28
"""Stands for a space while wrapping, since Textual wraps at a no-break space too."""


@lru_cache(maxsize=128)
def prose(markdown: str) -> tuple[Block, ...]:
    return tuple(map(_narrowed, _spaced(Node(_PARSER.parse(markdown)).children)))


def phrase(markdown: str) -> Content:
    """For text of one paragraph, to be laid out by `flowing`."""
    return _inline(Node(_PARSER.parseInline(markdown)))


def flowing(*parts: Part, lead: Part = "") -> Block:
    """A paragraph of what `phrase` made, in which short pieces of code are not split."""
    block = paragraph(*parts, lead=lead)
    return lambda width: (Content(row.plain.replace(_GLUE, " "), list(row.spans)) for row in block(width))


def indented(blocks: tuple[Block, ...], lead: Part) -> Block:
    """`lead` goes before the first row, and as many spaces before the others."""

    def rows(width: int) -> Iterator[Content]:
        prefix = line(lead)
        for block in blocks:
            for row in block(max(width - prefix.cell_length, 1)):
                yield prefix + row
                prefix = Content.blank(prefix.cell_length)

    return rows


def _narrowed(block: Block) -> Block:
    """And laid out once for each width, as a page is shown again whenever a check reaches a stage."""
    laid_out = lru_cache(maxsize=2)(lambda width: tuple(block(width)))
    return lambda width: laid_out(min(width, _WIDEST))


def _spaced(nodes: list[Node]) -> Iterator[Block]:
    for index, node in enumerate(nodes):
        if index and nodes[index - 1].type != "heading":
            yield blank
        yield from _blocks(node)


def _blocks(node: Node) -> Iterator[Block]:
    if node.type == "heading":
        yield heading(_inline(node).plain.replace(_GLUE, " "))
    elif node.type in ("fence", "code_block"):
        yield from _code(node.content, node.info.strip())
    elif node.type == "table":
        yield _table(node)
    elif node.type in ("bullet_list", "ordered_list"):
        for number, item in enumerate(node.children, start=int(node.attrs.get("start", 1))):
            bullet = "• " if node.type == "bullet_list" else f"{number}. "
            yield indented(tuple(_spaced(item.children)), (bullet, ACCENT))
    elif node.type == "blockquote":
        yield indented(tuple(_spaced(node.children)), ("│ ", MUTED))
    else:
        yield flowing(_inline(node))


def _inline(node: Node) -> Content:
    if node.type == "code_inline":
        is_short = len(node.content) <= _LONGEST_GLUED
        return text((node.content.replace(" ", _GLUE) if is_short else node.content, _CODE))
    if node.type in ("softbreak", "hardbreak"):
        return text(" " if node.type == "softbreak" else "\n")
    if not node.children:
        return text(node.content if node.token else "")
    content = Content.assemble(*map(_inline, node.children))
    if node.type == "link" and node.attrs["href"] != content.plain:
        return text(content, (f" ({node.attrs['href']})", MUTED))
    return content.stylize(_STYLES[node.type]) if node.type in _STYLES else content


def _code(source: str, language: str) -> Iterator[Block]:
    if language == "python":
        rows = [item.content for item in listing_of(source)]
    else:
        rows = [line((row, _CODE)) for row in source.rstrip("\n").split("\n")]
    return (paragraph(row, lead="  ") for row in rows)


def _table(table: Node) -> Block:
    header, *body = (row.children for section in table.children for row in section.children)
    right = ["right" in str(node.attrs.get("style")) for node in header]
    titles = [_inline(node).stylize(MUTED) for node in header]
    cells = [titles, *([_inline(node) for node in row] for row in body)]
    widths = [max(item.cell_length for item in column) for column in zip(*cells, strict=True)]

    def rows(width: int) -> Iterator[Content]:
        for row in cells:
            padded = (cell(item, widths[index], right=right[index]) for index, item in enumerate(row))
            # A table that is too wide wraps, since a page does not scroll sideways.
            yield from flowing(Content("  ").join(padded).rstrip(), lead="  ")(width)

    return rows
