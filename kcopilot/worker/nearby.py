"""Draws a shape that lies among the workloads but is none of them, and that no candidate is told of."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterator

from .protocol import TaskError
from .source import integers_in, with_integers
from .workloads import NEARBY, Workload, outline_workload, same_model

_REACH = 0.3
# An odd size needs masks. Where the task refuses one, ever rounder sizes are tried.
_MULTIPLES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_MOST_TRIES = 24


def nearby_workload(workloads: list[Workload], chance: random.Random) -> Workload | None:
    """It changes only integers that differ between the workloads. None if the task runs at no such sizes."""
    base = sorted(workloads, key=lambda workload: workload.sketch.bytes_moved)[len(workloads) // 2]
    names = list(dict.fromkeys(name for workload in workloads for name in workload.sizes))
    values = [{name: getattr(workload.sketch.task.module, name) for name in names} for workload in workloads]
    own, source = values[workloads.index(base)], base.sketch.task.spec
    known = [workload.sketch.shapes for workload in workloads]
    changes = _changes(integers_in(own), list(map(integers_in, values)), chance)
    for _, change in zip(range(_MOST_TRIES), changes, strict=False):
        changed = [name for name in names if change.keys() & integers_in({name: own[name]}).keys()]
        sizes = base.sizes | {name: with_integers(name, own[name], change) for name in changed}
        with contextlib.suppress(TaskError):
            found = outline_workload(source, NEARBY, 0.0, sizes)
            usable = same_model(found.sketch, base.sketch) and all(t.numel() for t in found.sketch.outputs)
            if usable and found.sketch.shapes not in known:
                return found
    return None


def _changes(
    base: dict[str, int], workloads: list[dict[str, int]], chance: random.Random
) -> Iterator[dict[str, int]]:
    """In order of preference: of every size that varies, and then of one at a time."""
    # Sizes that are always the same distance apart, such as a count and that count plus one, stay so.
    tied = defaultdict(list)
    for key in base:
        offsets = tuple(workload.get(key, base[key]) - base[key] for workload in workloads)
        if any(offsets):
            tied[offsets].append(key)
    for multiple in _MULTIPLES:
        moves = []
        for offsets, keys in tied.items():
            start = base[keys[0]]
            if size := _draw(start, {start + offset for offset in offsets}, multiple, chance):
                moves.append({key: base[key] + size - start for key in keys})
        if len(moves) > 1:
            yield {key: size for move in moves for key, size in move.items()}
        yield from moves
    # Workloads such as 1 and 2, or 4096 and 4097, leave no room between them.
    for offsets, keys in tied.items():
        yield {key: base[key] + max(offsets) + 1 for key in keys}


def _draw(start: int, used: set[int], multiple: int, chance: random.Random) -> int | None:
    """An unused odd multiple of `multiple` within the range of the workloads, near `start` if it can be."""
    for reach in (int(_REACH * start), max(used) - min(used)):
        low, high = max(min(used), start - reach, 1), min(max(used), start + reach)
        sizes = range(low + (multiple - low) % (2 * multiple), high + 1, 2 * multiple)
        for size in chance.sample(sizes, min(len(sizes), len(used) + 1)):
            if size not in used:
                return size
    return None
