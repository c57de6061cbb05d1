"""Orders a program into steps: library calls, and the fused kernels between them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.epilogues import assign_epilogues
from kcopilot.proposers.builtin.fusion.expressions import MustStore
from kcopilot.proposers.builtin.fusion.fuser import Fuser, Storage
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.fusion.merging import Step, merged, tensors_read
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.sizes import Dimension, Size
from kcopilot.proposers.builtin.tuning import can_sum_rows, first_splits
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import (
    Memory,
    Permute,
    Reduce,
    Value,
    beneath_views,
    needs_kernel,
)

__all__ = ["Step", "plan", "tensors_read"]

_PROGRAMS_EACH = 2
"""For each processor, in a kernel whose programs each store a row of partial sums."""


def plan(program: Program, gpu: Gpu, splits: Mapping[str, int]) -> list[Step]:
    """`splits` overrides how many programs share a row, by the key of the reduction."""
    planner = _Planner(program, gpu, splits)
    for call in program.calls:
        planner.provide(call.operands)
        planner.steps.append(call)
    planner.provide(value for call in program.updates for value in call.operands)
    planner.provide(program.results)
    barrier = program.backward.start if program.backward else None
    return merged([*planner.steps, *program.updates], planner.storage, program.results, barrier)


class _Planner:
    def __init__(self, program: Program, gpu: Gpu, splits: Mapping[str, int]) -> None:
        self.steps: list[Step] = []
        self._gpu, self._splits = gpu, splits
        needed = [value for call in [*program.calls, *program.updates] for value in tensors_read(call)]
        needed += map(beneath_views, program.results)
        self.storage = Storage(
            {*filter(needs_kernel, needed), *program.checkpoints}, {}, {}, program.equalities
        )
        self._done: set[Value] = set()
        self._folded: set[Value] = set()
        self._sums = [
            v
            for v in in_order(needed)
            if isinstance(v, Reduce) and v.reduction == "sum" and v.kind == "float"
        ]
        assign_epilogues(self.storage, needed)

    def provide(self, tensors: Iterable[Value]) -> None:
        """Adds the steps that put these in memory."""
        for tensor in filter(needs_kernel, map(beneath_views, tensors)):
            if tensor not in self._done:
                self._done.add(tensor)
                self._add(self._with_column_sums(self._kernel_for(tensor)))

    def _add(self, kernel: Kernel) -> None:
        for fold in kernel.folds:
            partials = self.storage.partials.get(fold.origin)
            if partials and beneath_views(partials) not in self._done and not kernel.splits:
                sweep = self._fuse(*(fold.origin.partners or [fold.origin]), partial=True)
                self._done.update(sweep.writes)
                self._add(sweep)
        self._folded.update(fold.origin for fold in kernel.folds)
        self.provide(kernel.reads)
        self.steps.append(kernel)

    def _kernel_for(self, target: Value) -> Kernel:
        """Splits its reductions if the recipe says so, or if a row each would leave the GPU idle."""
        partials = self.storage.partials
        while True:
            kernel = self._fuse(target)
            if kernel.repeats_windows:
                self.storage.stored.update(window.origin for window in kernel.windows[-1:])
                continue
            whole = [
                fold.origin for fold in kernel.folds if fold.origin not in partials and kernel.takes_rows
            ]
            counts = {
                value: self._splits.get(value.key) or first_splits(kernel, self._gpu) for value in whole
            }
            if not any(counts.values()):
                return kernel
            for value, count in counts.items():
                if count and value not in partials:
                    partials |= _partials_of(value.partners or [value], count)

    def _with_column_sums(self, kernel: Kernel) -> Kernel:
        """A kernel that holds whole rows can sum them too, as a norm's backward pass does for its weight."""
        target = kernel.writes[0]
        alike = [value for value in self._sums if value.source.shape == target.shape]
        if not (alike and kernel.takes_rows and kernel.rows and can_sum_rows(kernel, self._gpu)):
            return kernel
        sums: dict[Reduce, Value] = {}
        taken = {*self.storage.partials, *self._folded, *in_order([target])}
        for value in (v for v in alike if v not in taken):
            key, count = f"{value.key}.partials", _PROGRAMS_EACH * self._gpu.processors
            shape = (Size.of(Dimension(key, 0, count, count)), *value.shape)
            partials = Memory(key=key, name="partials", shape=shape, dtype=value.dtype)
            with suppress(MustStore):
                wider = Fuser(self.storage).with_sums(target, sums | {value: partials})
                if wider and set(wider.reads) == set(kernel.reads):
                    kernel, sums[value] = wider, partials
                    self._done.add(partials)
        for value, stored in sums.items():
            order = (*range(1, len(stored.shape)), 0)
            shape = tuple(stored.shape[axis] for axis in order)
            self.storage.partials[value] = Permute(
                key=f"{stored.key}.last",
                name=stored.name,
                shape=shape,
                dtype=stored.dtype,
                source=stored,
                order=order,
            )
        return kernel

    def _fuse(self, target: Value, *others: Value, partial: bool = False) -> Kernel:
        stored = self.storage.stored
        while True:
            try:
                return Fuser(self.storage).fuse(target, others, partial=partial)
            except MustStore as refusal:
                if refusal.value in stored:
                    raise Unsupported("one of its products has a layout that no kernel here reads") from None
                stored.add(refusal.value)
                if needs_kernel(source := beneath_views(refusal.value)):
                    stored.add(source)


def _partials_of(reductions: Sequence[Value], count: int) -> dict[Value, Value]:
    first = reductions[0]
    shape = (*first.shape, Size.of(Dimension(f"{first.key}.partials", len(first.shape), count, count)))
    return {
        value: Memory(key=f"{value.key}.partials", name="partials", shape=shape, dtype=value.dtype)
        for value in reductions
    }
