"""How a tensor lays out a kernel's axes."""

from collections.abc import Collection, Sequence
from typing import Literal

from kcopilot.proposers.builtin.fusion.axes import Axis, Term, extent
from kcopilot.proposers.builtin.fusion.kernel import Kernel, Offset
from kcopilot.proposers.builtin.sizes import Size

Run = tuple[Axis, ...]
"""Neighbouring axes that one tensor lays out contiguously, so that a single index serves them all."""


def runs_in(group: Sequence[Axis], strides: dict[Axis, Size]) -> list[Run]:
    runs: list[Run] = []
    for before, axis in zip([None, *group], group, strict=False):
        if axis not in strides:
            continue
        if before and strides.get(before) == strides[axis] * axis.size:
            runs[-1] += (axis,)
        else:
            runs.append((axis,))
    return runs


def axes_of(term: Term) -> Collection[Axis]:
    variable = term[0]
    return [variable] if isinstance(variable, Axis) else variable.axes if variable else ()


def hidden_order(kernel: Kernel, offset: Offset) -> Literal["rows", "columns"] | None:
    """Which of a tile's sides lies closest in memory, if Triton cannot tell.

    It then spreads threads down the rows or across the columns, depending on its version.
    """
    strides = {
        axis: abs(offset.strides[axis].traced)
        for axis in (*kernel.rows, *kernel.columns)
        if axis in offset.strides
    }
    if strides.keys().isdisjoint(kernel.columns) or strides.keys().isdisjoint(kernel.rows):
        return None
    closest = min(strides, key=strides.__getitem__)
    side = kernel.rows if closest in kernel.rows else kernel.columns
    [run] = [run for run in runs_in(side, offset.strides) if closest in run]
    if strides[closest] == 1 and (run == side or (run[-1] is side[-1] and extent(run).traced % 2 == 0)):
        return None
    return "rows" if side is kernel.rows else "columns"
