"""Joins kernels that would pass a tensor through memory, or read the same one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from kcopilot.proposers.builtin.fusion.expressions import MustStore
from kcopilot.proposers.builtin.fusion.fuser import Fuser, Storage
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.values import Call, Value, View, beneath_views, values_in

Step = Call | Kernel
_MOST_MERGED = 100
"""Expressions. Larger kernels run short of registers."""
_REACH = 40
"""Steps, within which a kernel looks for its sibling."""


def tensors_read(step: Step) -> list[Value]:
    return [beneath_views(value) for value in (step.reads if isinstance(step, Kernel) else step.operands)]


def _written(step: Step) -> list[Value]:
    return step.writes if isinstance(step, Kernel) else values_in([step.results, step.kwargs.get("out")])


def merged(steps: list[Step], storage: Storage, results: Sequence[Value], barrier: Step | None) -> list[Step]:
    """No work moves across the barrier."""
    reads = cache(lambda step: frozenset(tensors_read(step)))

    def join(position: int) -> list[Step] | None:
        early, later = steps[position], steps[position + 1 :]
        if not isinstance(early, Kernel):
            return None
        is_awaited, since = False, set[Value]()
        for distance, late in enumerate(later):
            if late is barrier or (is_awaited and distance > _REACH):
                break
            is_reader = not reads(late).isdisjoint(early.writes)
            # The early kernel can wait for its first reader. Past that, the late one must be able to come up.
            can_meet = reads(late).isdisjoint(since) if is_awaited else True
            if isinstance(late, Kernel) and can_meet and (is_reader or _are_siblings(early, late)):
                others = [step for step in later if step is not late]
                wanted = {*late.writes, *map(beneath_views, results)}.union(*map(reads, others))
                if both := _joined(early, late, storage, wanted):
                    others.insert(0 if is_awaited else distance, both)
                    return others
            is_awaited |= is_reader
            since.update(_written(late))
        return None

    position = 0
    while position < len(steps):
        if rest := join(position):
            steps = [*steps[:position], *rest]
        else:
            position += 1
    return steps


def _joined(early: Kernel, late: Kernel, storage: Storage, wanted: set[Value]) -> Kernel | None:
    reads_a_view = any(isinstance(value, View) for value in late.reads)
    is_large = len(early.expressions) + len(late.expressions) > _MOST_MERGED
    if reads_a_view or is_large or any(k.dot or k.splits or k.downs for k in (early, late)):
        return None
    target, *extras = [*late.writes, *early.writes]
    try:
        both = Fuser(storage).fuse(target, extras)
    except MustStore:
        return None
    allowed = {*early.reads, *late.reads} - {*early.writes}
    if len(both.stores) <= len(extras) or not set(both.reads) <= allowed or both.repeats_windows:
        return None
    return replace(both, stores=tuple(store for store in both.stores if store.tensor in wanted))


def _are_siblings(early: Kernel, late: Kernel) -> bool:
    """Whether they go over the same tensor in the same way, as a mean and a variance do."""
    if not early.reads or early.takes_rows != late.takes_rows:
        return False
    largest = max(early.reads, key=lambda tensor: tensor.count.traced)
    is_alike = early.writes[0].shape == late.writes[0].shape and early.column_count == late.column_count
    return is_alike and largest in late.reads
