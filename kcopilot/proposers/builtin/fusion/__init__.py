"""Orders a program into steps: library calls, and the fused kernels between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.epilogues import assign_epilogues
from kcopilot.proposers.builtin.fusion.expressions import MustStore
from kcopilot.proposers.builtin.fusion.fuser import Fuser, Storage
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.lowering import Program
from kcopilot.proposers.builtin.sizes import Dimension, Size
from kcopilot.proposers.builtin.tuning import first_splits
from kcopilot.proposers.builtin.unsupported import Unsupported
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
    planner.provide(value for call in program.updates for value in call.operands)
    planner.provide(values_in(program.output))
    planner.steps += program.updates
    planner.merge()
    return planner.steps


def tensors_read(step: Step) -> list[Value]:
    return [beneath_views(value) for value in (step.reads if isinstance(step, Kernel) else step.operands)]


class _Planner:
    def __init__(self, program: Program, gpu: Gpu, splits: Mapping[str, int]) -> None:
        self.steps: list[Step] = []
        self._gpu, self._splits = gpu, splits
        self._returned = [beneath_views(value) for value in values_in(program.output)]
        needed = [value for call in [*program.calls, *program.updates] for value in tensors_read(call)]
        needed += self._returned
        self._storage = Storage(
            {*filter(needs_kernel, needed), *program.checkpoints}, {}, {}, program.equalities
        )
        self._done: set[Value] = set()
        assign_epilogues(self._storage, needed)

    def provide(self, tensors: Iterable[Value]) -> None:
        """Adds the steps that put these in memory."""
        for tensor in filter(needs_kernel, map(beneath_views, tensors)):
            if tensor not in self._done:
                self._done.add(tensor)
                self._add(self._kernel_for(tensor))

    def _add(self, kernel: Kernel) -> None:
        for fold in kernel.folds:
            partials = self._storage.partials.get(fold.origin)
            if partials and partials not in self._done and not kernel.splits:
                sweep = self._fuse(*(fold.origin.partners or [fold.origin]), partial=True)
                self._done.update(sweep.writes)
                self._add(sweep)
        self.provide(kernel.reads)
        self.steps.append(kernel)

    def _kernel_for(self, target: Value) -> Kernel:
        """Splits its reductions if the recipe says so, or if a row each would leave the GPU idle."""
        partials = self._storage.partials
        while True:
            kernel = self._fuse(target)
            if kernel.repeats_windows:
                self._storage.stored.update(window.origin for window in kernel.windows[-1:])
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

    def _fuse(self, target: Value, *others: Value, partial: bool = False) -> Kernel:
        stored = self._storage.stored
        while True:
            try:
                return Fuser(self._storage).fuse(target, others, partial=partial)
            except MustStore as refusal:
                if refusal.value in stored:
                    raise Unsupported("one of its products has a layout that no kernel here reads") from None
                stored.add(refusal.value)
                if needs_kernel(source := beneath_views(refusal.value)):
                    stored.add(source)

    def merge(self) -> None:
        """Moves a kernel's work into a later one that would read its results, or the same data."""
        reads = cache(lambda step: frozenset(tensors_read(step)))
        position = 0
        while position < len(self.steps):
            early, later = self.steps[position], self.steps[position + 1 :]
            position += 1
            if not isinstance(early, Kernel) or early.dot:
                continue
            for late in later:
                is_reader = not reads(late).isdisjoint(early.writes)
                if (
                    isinstance(late, Kernel)
                    and (is_reader or _are_siblings(early, late))
                    and (merged := self._merged(early, late))
                ):
                    position -= 1
                    self.steps[position:] = [merged if step is late else step for step in later]
                    break
                if is_reader:
                    break

    def _merged(self, early: Kernel, late: Kernel) -> Kernel | None:
        reads_a_view = any(isinstance(value, View) for value in late.reads)
        is_large = len(early.expressions) + len(late.expressions) > _MOST_MERGED
        if reads_a_view or is_large or late.dot or early.splits or late.splits:
            return None
        target, *extras = [*late.writes, *early.writes]
        try:
            merged = Fuser(self._storage).fuse(target, extras)
        except MustStore:
            return None
        allowed = {*early.reads, *late.reads} - {*early.writes}
        if len(merged.stores) <= len(extras) or not set(merged.reads) <= allowed or merged.repeats_windows:
            return None
        read_elsewhere = [value for step in self.steps if step is not late for value in tensors_read(step)]
        wanted = {*late.writes, *read_elsewhere, *self._returned}
        return replace(merged, stores=tuple(store for store in merged.stores if store.tensor in wanted))


def _are_siblings(early: Kernel, late: Kernel) -> bool:
    """Whether they reduce the same rows of the same tensor, as a mean and a variance do."""
    if not (early.takes_rows and late.takes_rows and early.reads):
        return False
    largest = max(early.reads, key=lambda tensor: tensor.count.traced)
    is_alike = early.writes[0].shape == late.writes[0].shape and early.column_count == late.column_count
    return is_alike and largest in late.reads


def _partials_of(reductions: Sequence[Value], count: int) -> dict[Value, Value]:
    first = reductions[0]
    shape = (*first.shape, Size.of(Dimension(f"{first.key}.partials", len(first.shape), count, count)))
    return {
        value: Memory(key=f"{value.key}.partials", name="partials", shape=shape, dtype=value.dtype)
        for value in reductions
    }
