"""The roofline plot: the rate that the card allows at each arithmetic intensity, and the rates reached."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from kcopilot.analysis.roofline import peak_tflops
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import TaskSpec, TimeSource
from kcopilot.tui import figures
from kcopilot.tui.plots.grid import Grid
from kcopilot.tui.text import MUTED, Block, line, note

_AXIS = 6
_FAINT = "$foreground 30%"
_ROOF = "$accent"
_MARGIN = 0.35
"""In powers of ten, around the ridge and the points."""


class Contender(NamedTuple):
    name: str
    ms: float
    colour: str


def roofline_plot(
    spec: TaskSpec, gpu: Gpu, contenders: Sequence[Contender], source: TimeSource, height: int
) -> list[Block]:
    """The first contender is the kernel. All do the same task, so they stand on one vertical line."""
    peak = peak_tflops(spec, gpu) if spec.flops else gpu.tflops.get("fp32")
    if not (peak and gpu.bandwidth_gbs and spec.bytes_moved):
        return [note(f"No plot: it needs the peaks of the {gpu.name}, and a task that moves bytes.")]
    work = spec.flops or _largest_tensor(spec)
    # Both axes are logarithms: of operations a byte, and of 10^12 operations a second.
    top, slope = math.log10(peak), math.log10(gpu.bandwidth_gbs / 1000)
    ridge, intensity = top - slope, math.log10(work / spec.bytes_moved)
    rates = [math.log10(work / contender.ms / 1e9) for contender in contenders]
    left, right = min(intensity, ridge - 1) - _MARGIN, max(intensity, ridge + _MARGIN) + _MARGIN
    bottom = min(*rates, left + slope)

    def at(x: float, y: float) -> tuple[float, float]:
        return (x - left) / (right - left), (y - bottom) / (top - bottom)

    def rows(width: int) -> Iterator[Content]:
        grid = Grid(max(width - _AXIS, 2), height - 2)
        grid.stroke(at(left, left + slope), at(ridge, top), _ROOF)
        grid.stroke(at(ridge, top), at(right, top), _ROOF)
        column, by_row = grid.column(at(intensity, top)[0]), dict[int, list[Contender]]()
        for contender, rate in zip(contenders, rates, strict=True):
            by_row.setdefault(grid.row(at(intensity, rate)[1]), []).append(contender)
        for row, there in by_row.items():
            mark, names = "●" if there[0] is contenders[0] else "○", ", ".join(c.name for c in there)
            if column + len(names) + 2 <= grid.width:
                grid.write(column, row, f"{mark} {names} ", there[0].colour)
            else:
                grid.write(column - len(names) - 2, row, f" {names} {mark}", there[0].colour)
        ticks = {grid.row(at(left, y)[1]): _power(y) for y in range(math.ceil(bottom), math.floor(top) + 1)}
        ticks[grid.height - 1] = f"{peak:.0f}"
        for row, drawn in reversed(list(enumerate(grid.rows()))):
            yield line(
                (f"{ticks.get(row, ''):>{_AXIS - 1}}", MUTED), ("┤" if row in ticks else "│", _FAINT), drawn
            )
        yield line((f"{'TF/s':>{_AXIS - 1}}", MUTED), ("└" + "─" * grid.width, _FAINT))
        numbers = Grid(grid.width, 1)
        for x in range(math.ceil(left), math.floor(right) + 1):
            if (place := grid.column(at(x, top)[0])) + len(_power(x)) + len(" FLOP/B") <= grid.width:
                numbers.write(place, 0, _power(x), MUTED)
        numbers.write(grid.width - len("FLOP/B"), 0, "FLOP/B", MUTED)
        yield line(" " * _AXIS, numbers.rows()[0])

    side = "under the memory roof" if intensity < ridge else "under the compute roof"
    reached = figures.percent(100 * 10 ** (rates[0] - min(top, intensity + slope)), source)
    counted = (
        "" if spec.flops else " The task has no matrix products, so one operation an element is assumed."
    )
    where = f"{contenders[0].name} is {side}, at {reached} of it. The ridge is at {10**ridge:.0f} FLOP/B."
    return [rows, note(where + counted)]


def _largest_tensor(spec: TaskSpec) -> int:
    tensors = [tensor for tensor in (*spec.inputs, *spec.outputs) if tensor]
    return max([1, *(math.prod(tensor.shape) for tensor in tensors)])


def _power(exponent: int) -> str:
    return f"{10.0**exponent:g}" if abs(exponent) < 4 else f"1e{exponent}"
