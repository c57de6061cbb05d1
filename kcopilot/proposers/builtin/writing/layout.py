"""How a tensor lays out a kernel's axes."""

from collections.abc import Collection, Sequence

from kcopilot.proposers.builtin.fusion.axes import Axis, Term, extent
from kcopilot.proposers.builtin.fusion.kernel import (
    Kernel,
    Offset,
)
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


def needs_turning(kernel: Kernel, offset: Offset) -> bool:
    """Whether rows lie closest in memory but Triton cannot tell, and would spread threads by column."""
    strides = {
        axis: abs(offset.strides[axis].traced)
        for axis in (*kernel.rows, *kernel.columns)
        if axis in offset.strides
    }
    if (
        strides.keys().isdisjoint(kernel.columns)
        or (closest := min(strides, key=strides.__getitem__)) in kernel.columns
    ):
        return False
    [run] = [run for run in runs_in(kernel.rows, offset.strides) if closest in run]
    return strides[closest] != 1 or (run != kernel.rows and extent(run).traced % 2 == 1)
