"""Decides how much of what follows a product its kernel takes on, before the tile leaves the registers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.fusion.expressions import MustStore
from kcopilot.proposers.builtin.fusion.fuser import Fuser, Storage
from kcopilot.proposers.builtin.fusion.kernel import Dot, Kernel
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.values import Outcome, Product, Value

_WIDEST_REDUCTION = 256
"""A reduction needs all of its columns in one tile."""
_MOST_REPEATED = 1.3
"""Overlapping windows compute some results twice, and phases round the result's size up."""
_LONGEST_EPILOGUE = 150


def assign_epilogues(storage: Storage, needed: Sequence[Value]) -> None:
    """Fills in `storage.products`. Each product's kernel grows for as long as it stays one good kernel."""
    everything = in_order(needed)
    users = defaultdict(list)
    for value in everything:
        for operand in dict.fromkeys(value.operands):
            users[operand].append(value)
    products = [value for value in everything if isinstance(value, Product)]
    storage.stored.update(products)
    claimed = set[Value](products)
    for product in products:
        start = everything.index(product)
        epilogue: list[Value] = [product]
        for candidate, passed in _bottlenecks(everything[start:], users, {*storage.stored, *needed}):
            if claimed.intersection(passed[1:]) or not _fits(storage, product, epilogue[-1], candidate):
                break
            storage.stored.remove(epilogue[-1])
            storage.stored.add(candidate)
            epilogue = passed
        claimed.update(epilogue)
        storage.products[epilogue[-1]] = product


def _bottlenecks(
    later: list[Value], users: dict[Value, list[Value]], stored: set[Value]
) -> Iterator[tuple[Value, list[Value]]]:
    """The operators' results that every use of the first value goes through, each with all on the way."""
    waiting, passed = {later[0]}, []
    for value in (value for value in later if value in waiting):
        passed.append(value)
        if waiting == {value} and isinstance(value, Outcome):
            yield value, list(passed)
        if (value in stored and value is not later[0]) or len(passed) > _LONGEST_EPILOGUE:
            return
        waiting.remove(value)
        waiting.update(users[value])


def _fits(storage: Storage, product: Product, end: Value, candidate: Value) -> bool:
    trial = replace(storage, stored=storage.stored - {end}, products={candidate: product})
    while True:
        try:
            return _is_sound(Fuser(trial).fuse(candidate), product)
        except MustStore as refusal:
            if refusal.value in trial.stored or product in in_order([refusal.value]):
                return False
            trial.stored.add(refusal.value)


def _is_sound(kernel: Kernel, product: Product) -> bool:
    dots = [item for item in kernel.expressions if isinstance(item, Dot)]
    if (
        len(dots) != 1
        or not kernel.rows
        or (kernel.folds and kernel.column_count.largest > _WIDEST_REDUCTION)
    ):
        return False
    repeats = extent(
        axis for window in kernel.windows if dots[0] in in_order(window.operands) for axis in window.inner
    )
    return (kernel.count * repeats).traced <= _MOST_REPEATED * product.count.traced
