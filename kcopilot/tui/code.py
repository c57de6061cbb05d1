"""A listing as numbered rows for a page, with errors and the profiler's findings beneath their lines."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from textual.content import Content

from kcopilot.core.evaluation import Evaluation
from kcopilot.tui import figures
from kcopilot.tui.listing import Line, Listing
from kcopilot.tui.text import BAD, GOOD, MUTED, WARN, Block, cell, line, paragraph, shorten

_SIGNS = {"added": ("+", GOOD), "removed": ("-", BAD)}
_KERNEL_MARKS = ("@triton.", "__global__")
_REMARK_LENGTH = 200
_GUTTER = 6


class Mark(NamedTuple):
    remark: str
    is_error: bool = True


Marks = Mapping[int, Mark]
"""By line number."""


def marks_of(evaluation: Evaluation | None) -> Marks:
    """The line that its error points at, or the lines where Nsight Compute found the time going."""
    if evaluation is None:
        return {}
    if evaluation.line and not evaluation.verdict.matches_reference:
        return {evaluation.line: Mark(figures.cause(evaluation)[: 2 * _REMARK_LENGTH].partition("\n")[0])}
    kernels = evaluation.profile.kernels if evaluation.profile else []
    return {
        found.line: Mark(f"{found.finding} ({found.samples_pct:.0f}% of samples)", is_error=False)
        for kernel in reversed(kernels)
        for found in (kernel.counters.lines if kernel.counters else [])
    }


def code_blocks(listing: Listing, marks: Marks | None = None) -> list[Block]:
    """One for each line of the listing."""
    marks = marks or {}
    return [
        paragraph(item.content) if item.kind == "prose" else _code_line(item, marks.get(item.number or 0))
        for item in listing
    ]


def most_telling(listing: Listing, marks: Marks) -> int:
    """The index of the first marked line, or else of the first change, or else of the first kernel."""
    marked = [i for i, item in enumerate(listing) if item.number in marks]
    kernels = [i for i, item in enumerate(listing) if any(m in item.content.plain for m in _KERNEL_MARKS)]
    changes = [i for i, item in enumerate(listing) if item.kind in _SIGNS]
    # A change above the first kernel is usually to the file's docstring.
    changes_in_code = [index for index in changes if kernels and index >= kernels[0]]
    return (marked or changes_in_code or changes or kernels or [0])[0]


def _code_line(item: Line, mark: Mark | None) -> Block:
    def rows(width: int) -> Iterator[Content]:
        sign, colour = _SIGNS.get(item.kind, (" ", ""))
        if mark:
            sign, colour = ("✗", BAD) if mark.is_error else ("!", WARN)
        label = str(item.number or "")
        for piece in _wrapped(item.content, max(width - _GUTTER, _GUTTER)):
            row = line((f"{label:>4}", MUTED), (sign, colour), " ", piece)
            yield cell(row, width).stylize_before(f"on {colour} {24 if mark else 13}%") if colour else row
            label, sign = "", " "
        if mark:
            remark = shorten(mark.remark, _REMARK_LENGTH)
            yield from paragraph((remark, colour), lead=("     └ ", colour))(width)

    return rows


def _wrapped(code: Content, width: int) -> Iterable[Content]:
    """A long line goes on under its own indentation, so that nothing is out of sight."""
    if code.cell_length <= width:
        return [code]
    depth = len(code.plain) - len(code.plain.lstrip())
    indent = " " * min(depth, width // 2)
    first, *rest = code[depth:].wrap(width - len(indent) - 2)
    return [line(indent, first), *(line(indent, ("↪ ", MUTED), piece) for piece in rest)]
