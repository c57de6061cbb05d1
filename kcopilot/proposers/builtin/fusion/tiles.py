"""Shapes the tile of a kernel that no reduction or product has shaped."""

from dataclasses import replace

from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.fusion.kernel import Kernel

_SMALLEST_TRANSPOSE = 256
_LONG_PLANE = 4096
_OUTLASTS_L2 = 2**21
"""Elements of a repeated operand. What streams through L2 evicts so many before they are used again."""


def arranged(kernel: Kernel) -> Kernel:
    if kernel.columns or not (axis := kernel.adjacent_axis):
        return kernel
    axes = kernel.rows
    end = axes.index(axis) + 1
    loads = [load.offset.strides for load in kernel.loads if load.offset.strides.keys() >= set(axes)]
    if loads and end < len(axes):
        # A transpose: the rows lie side by side where they are read, and the columns where they are written.
        start, strides = end - 1, loads[0]
        while start and strides[axes[start - 1]] == strides[axes[start]] * axes[start].size:
            start -= 1
        if extent(axes[start:]).traced >= _SMALLEST_TRANSPOSE:
            return replace(kernel, batch=axes[:start], rows=axes[start:end], columns=axes[end:])
    if kernel.windows:
        # Within one channel's plane its weights are scalars, and an index takes fewer divisions.
        rank = max(len(window.inner) for window in kernel.windows)
        if extent(axes[-rank:]).traced >= _LONG_PLANE:
            return replace(kernel, batch=axes[:-rank], rows=axes[-rank:])
    elif start := _repeating_axes(kernel):
        return replace(kernel, rows=axes[:start], columns=axes[start:])
    return kernel


def _repeating_axes(kernel: Kernel) -> int:
    """Along how many of the first axes large operands repeat, so that a tile's rows should share them."""
    for start in reversed(range(1, len(kernel.rows))):
        leading = kernel.rows[:start]
        shared = [load for load in kernel.loads if load.axes.isdisjoint(leading)]
        if sum(extent(load.offset.axes).traced for load in shared) >= _OUTLASTS_L2:
            return start
    return 0
