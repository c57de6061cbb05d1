"""Each attempt's speed-up, between eager, torch.compile and the roofline."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from textual.content import Content

from kcopilot.agent import History
from kcopilot.core.evaluation import Verdict
from kcopilot.core.session import Attempt
from kcopilot.core.task import TimeSource
from kcopilot.tui import figures
from kcopilot.tui.plots.grid import Grid
from kcopilot.tui.text import ACCENT, BAD, GOOD, MUTED, WARN, Block, cell, line, note

_LEAST_ROWS = 5
_AXIS = 7
_NAMES = 9
# A roofline further above everything else than this would flatten the plot, so it is only named.
_FURTHEST_ROOF = 2.5
_AS_FAST = 1.02
_FAINT = "$foreground 30%"


class _Rival(NamedTuple):
    name: str
    speedup: float
    source: TimeSource
    colour: str


def speedup_plot(history: History, selected: int | None, height: int) -> Block:
    timed = [(attempt, attempt.timing.speedup) for attempt in history.attempts if attempt.timing]
    if not timed:
        return note("No plot yet: it begins with the first attempt that is timed.")
    rivals = _rivals(history.leader or timed[-1][0])
    reached = [speedup for _, speedup in timed] + [r.speedup for r in rivals if r.name != "roofline"]
    low = min(*reached, rivals[-1].speedup)
    high = max(*reached, *(r.speedup for r in rivals if r.speedup <= _FURTHEST_ROOF * max(reached)))

    def up(speedup: float) -> float:
        return (speedup - low) / (high - low) if high > low else 0.0

    def across(number: int) -> float:
        return (number - 0.5) / len(history.attempts)

    def rows(width: int) -> Iterator[Content]:
        grid = Grid(max(width - _AXIS - _NAMES, 2), max(height, _LEAST_ROWS) - 2)
        beside = _rows_for([grid.row(up(rival.speedup)) for rival in rivals], grid.height)

        def row_of(speedup: float) -> int:
            """On a rival's line only if it is as fast, and otherwise on the right side of it."""
            row = grid.row(up(speedup))
            for rival, level in zip(rivals, beside, strict=True):
                if speedup > rival.speedup * _AS_FAST:
                    row = max(row, level + 1)
            for rival, level in zip(rivals, beside, strict=True):
                if speedup < rival.speedup / _AS_FAST and rival.speedup <= high:
                    row = min(row, level - 1)
            return min(max(row, 0), grid.height - 1)

        for rival, level in zip(rivals, beside, strict=True):
            if rival.speedup <= high:
                grid.write(0, level, "┈" * grid.width, f"{rival.colour} 60%")
        records = [(a.number, s) for a, s in timed if a.promoted and a.verdict == Verdict.CORRECT]
        corners = [(grid.column(across(number)), row_of(speedup)) for number, speedup in records]
        _draw_stairs(grid, corners)
        best = history.best.number if history.best else None
        for attempt, speedup in sorted(timed, key=lambda point: point[0].number in (best, selected)):
            mark = _mark(attempt, best, selected)
            grid.write(grid.column(across(attempt.number)), row_of(speedup), *mark)

        named = dict(zip(beside, rivals, strict=True))
        for row, drawn in reversed(list(enumerate(grid.rows()))):
            if there := named.get(row):
                value = cell(line(figures.ratio(there.speedup, there.source)), _AXIS - 1, right=True)
                name = there.name if there.speedup <= high else "roof ↑"
                yield line(value, ("┤", _FAINT), drawn, (f" {name}", there.colour))
            else:
                edge = {0: low, grid.height - 1: high}.get(row)
                label = "" if edge is None else figures.ratio(edge, rivals[0].source)
                yield line((f"{label:>{_AXIS - 1}}", MUTED), ("│", _FAINT), drawn)
        floor = Grid(grid.width, 1)
        floor.write(0, 0, "─" * grid.width, _FAINT)
        for attempt in sorted(history.attempts, key=lambda attempt: attempt.number == selected):
            if attempt.failed:
                style = f"reverse {BAD}" if attempt.number == selected else BAD
                floor.write(floor.column(across(attempt.number)), 0, "✗", style)
        yield line(" " * (_AXIS - 1), ("└", _FAINT), floor.rows()[0])
        numbers = Grid(grid.width + _NAMES, 1)
        for number in _ticks(len(history.attempts), grid.width):
            numbers.write(grid.column(across(number)), 0, str(number), MUTED)
        numbers.write(grid.width + 1, 0, " attempt", MUTED)
        yield line(" " * _AXIS, numbers.rows()[0])

    return rows


def _draw_stairs(grid: Grid, corners: list[tuple[int, int]]) -> None:
    """The best so far, which holds its level until the next record."""
    for (column, row), (next_column, next_row) in pairwise(
        [*corners, *((grid.width, r) for _, r in corners[-1:])]
    ):
        grid.write(column, row, "─" * (next_column - column) + "╯" * (next_row > row), GOOD)
        for between in range(row + 1, next_row + 1):
            grid.write(next_column, between, "╭" if between == next_row else "│", GOOD)


def _rivals(attempt: Attempt) -> list[_Rival]:
    """Slowest first, as they were timed beside this attempt."""
    assert attempt.timing and attempt.evaluation
    timing, profile = attempt.timing, attempt.evaluation.profile
    rivals = [_Rival("eager", 1.0, timing.source, "$foreground")]
    if timing.compile_ms:
        rivals.append(_Rival("compile", timing.eager_ms / timing.compile_ms, timing.source, WARN))
    if profile and profile.roofline_ms:
        rivals.append(_Rival("roofline", timing.eager_ms / profile.roofline_ms, "estimated", "$accent"))
    return sorted(rivals, key=lambda rival: rival.speedup)


def _mark(attempt: Attempt, best: int | None, selected: int | None) -> tuple[str, str]:
    if attempt.number == best:
        return "★", f"bold {GOOD}"
    if attempt.number == selected:
        return "◆", f"bold {ACCENT}"
    return "•" if attempt.verdict == Verdict.CORRECT else "∘", ""


def _rows_for(wanted: list[int], height: int) -> list[int]:
    """Rising rows for labels, of which no two share one."""
    rows: list[int] = []
    for index, row in enumerate(wanted):
        rows.append(min(max(row, rows[-1] + 1 if rows else 0), height - len(wanted) + index))
    return rows


def _ticks(count: int, width: int) -> range:
    room = len(str(count)) + 2
    steps = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    step = next(step for step in steps if step * width >= room * count or step >= count)
    return range(step, count + 1, step)
