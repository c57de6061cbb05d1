"""The sizes at which the interpreter checks a task."""

import dataclasses
from collections.abc import Callable

from .describe import Outline, outline
from .shrink import shrink
from .tasks import tensors_in

# What the interpreter runs in a fraction of a second.
ELEMENTS, WEIGHTS, FLOPS = 2**17, 2**20, 2**28
# How many times that it is given: without shrinking, for one further call, and when shrinking falls short.
AS_IT_IS, ONE_CALL, AT_MOST = 2, 8, 128
LARGEST_TILE = 256
_DEEP_NETWORK_CALLS = 64


def excess(sketch: Outline) -> float:
    weights = sum(tensor.numel() for tensor in sketch.weights)
    return max(sketch.largest_tensor / ELEMENTS, weights / WEIGHTS, sketch.flops / FLOPS)


def main_sizes(full: Outline) -> Outline:
    """The task's own SMALL_SIZES where it has them, shrunk further if need be. `--set` wins over those."""
    source = full.task.spec
    if small := getattr(full.task.module, "SMALL_SIZES", None):
        full = outline(dataclasses.replace(source, sizes=dict(small) | source.sizes))
    return full if excess(full) <= AS_IT_IS else shrink(full, excess)


def further_sizes(full: Outline, main: Outline) -> list[Outline]:
    """A tall version and a wide one, where the main sizes are not.

    Small sizes fit in one block, which hides faults between blocks and a block too short for a whole row.
    """
    shape = _main_shape(full)
    if not shape or len(full.costs.calls) > _DEEP_NETWORK_CALLS:
        return []
    aspects: list[Callable[[Outline], bool]] = [
        lambda sketch: _main_shape(sketch)[0] >= min(shape[0], LARGEST_TILE + 1),
        lambda sketch: _main_shape(sketch)[-1] == shape[-1],
    ]
    found: list[Outline] = []
    for aspect in aspects:
        if (
            not any(map(aspect, [main, *found]))
            and excess(sketch := shrink(full, excess, aspect)) <= ONE_CALL
        ):
            found.append(sketch)
    return found


def _main_shape(sketch: Outline) -> tuple[int, ...]:
    return next((tuple(tensor.shape) for tensor in tensors_in(sketch.inputs) if tensor.dim()), ())
