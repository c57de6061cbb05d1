"""Orders a program into steps: library calls, and the fused kernels between them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.fuser import Fuser, MustStore
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.sizes import Dimension, Size
from kcopilot.proposers.builtin.tuning import first_splits
from kcopilot.proposers.builtin.values import (
    Call,
    Memory,
    Value,
    View,
    beneath_views,
    needs_kernel,
    values_in,
)

Step = Call | Kernel
_MOST_MERGED = 100
"""Expressions. Larger kernels run short of registers."""


def plan(program: Program, gpu: Gpu, splits: Mapping[str, int]) -> list[Step]:
    """`splits` overrides how many programs share a row, by the key of the reduction."""
    planner = _Planner(program, gpu, splits)
    for call in program.calls:
        planner.provide(call.operands)
        planner.steps.append(call)
    planner.provide(values_in(program.output))
    planner.merge()
    return planner.steps


def tensors_read(step: Step) -> list[Value]:
    return [beneath_views(value) for value in (step.reads if isinstance(step, Kernel) else step.operands)]


class _Planner:
    def __init__(self, program: Program, gpu: Gpu, splits: Mapping[str, int]) -> None:
        self.steps: list[Step] = []
        self._gpu, self._splits, self._equalities = gpu, splits, program.equalities
        self._returned = [beneath_views(value) for value in values_in(program.output)]
        needed = [value for call in program.calls for value in tensors_read(call)] + self._returned
        self._stored = {*filter(needs_kernel, needed), *program.checkpoints}
        self._partials: dict[Value, Value] = {}
        self._done: set[Value] = set()

    def provide(self, tensors: Iterable[Value]) -> None:
        """Adds the steps that put these in memory."""
        for tensor in filter(needs_kernel, map(beneath_views, tensors)):
            if tensor not in self._done:
                self._done.add(tensor)
                self._add(self._kernel_for(tensor))

    def _add(self, kernel: Kernel) -> None:
        for fold in kernel.folds:
            partials = self._partials.get(fold.origin)
            if partials and partials not in self._done and not kernel.splits:
                self._done.add(partials)
                self._add(self._fuse(fold.origin, partial=True))
        self.provide(kernel.reads)
        self.steps.append(kernel)

    def _kernel_for(self, target: Value) -> Kernel:
        """Splits its reductions if the recipe says so, or if a row each would leave the GPU idle."""
        while True:
            kernel = self._fuse(target)
            whole = [fold.origin for fold in kernel.folds if fold.origin not in self._partials]
            counts = {
                value: self._splits.get(value.key) or first_splits(kernel, self._gpu) for value in whole
            }
            if not any(counts.values()):
                return kernel
            self._partials |= {value: _partials_of(value, count) for value, count in counts.items() if count}

    def _fuse(self, target: Value, *, partial: bool = False) -> Kernel:
        while True:
            try:
                return Fuser(self._stored, self._partials, self._equalities).fuse(target, partial=partial)
            except MustStore as refusal:
                self._stored.add(refusal.value)
                if needs_kernel(source := beneath_views(refusal.value)):
                    self._stored.add(source)

    def merge(self) -> None:
        """Lets a kernel store an earlier kernel's results as it passes them, where it would reload them."""
        reads = cache(lambda step: frozenset(tensors_read(step)))
        position = 0
        while position < len(self.steps):
            early, later = self.steps[position], self.steps[position + 1 :]
            if isinstance(early, Kernel):
                late = next((step for step in later if not reads(step).isdisjoint(early.writes)), None)
                if isinstance(late, Kernel) and (merged := self._merged(early, late)):
                    self.steps[position:] = [merged if step is late else step for step in later]
                    continue
            position += 1

    def _merged(self, early: Kernel, late: Kernel) -> Kernel | None:
        reads_a_view = any(isinstance(value, View) for value in late.reads)
        if (
            reads_a_view
            or early.splits
            or late.splits
            or len(early.expressions) + len(late.expressions) > _MOST_MERGED
        ):
            return None
        target, *extras = [*late.writes, *early.writes]
        try:
            merged = Fuser(self._stored, self._partials, self._equalities).fuse(target, extras)
        except MustStore:
            return None
        allowed = {*early.reads, *late.reads} - {*early.writes}
        if len(merged.stores) <= len(extras) or not set(merged.reads) <= allowed:
            return None
        read_elsewhere = [value for step in self.steps if step is not late for value in tensors_read(step)]
        wanted = {*late.writes, *read_elsewhere, *self._returned}
        return replace(merged, stores=tuple(store for store in merged.stores if store.tensor in wanted))


def _partials_of(reduction: Value, count: int) -> Value:
    key = f"{reduction.key}.partials"
    shape = (*reduction.shape, Size.of(Dimension(key, len(reduction.shape), count)))
    return Memory(key=key, name="partials", shape=shape, dtype=reduction.dtype)
