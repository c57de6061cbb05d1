"""The sizes at which the interpreter checks a task."""

import dataclasses
import math
from collections.abc import Callable

from .describe import Outline, outline
from .protocol import TaskError
from .shrink import shrink
from .source import integers_in
from .tasks import tensors_in
from .workloads import Workload, same_model

# What the interpreter runs in a fraction of a second.
ELEMENTS, WEIGHTS, FLOPS = 2**17, 2**20, 2**28
# How many times that it is given: without shrinking, for one further call, and when shrinking falls short.
AS_IT_IS, ONE_CALL, AT_MOST = 2, 8, 128
LARGEST_TILE = 256
# Enough rows for a sum that is kept in 16 bits to go visibly wrong.
SUMMED_ROWS = 512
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


def workload_sizes(
    workload: Workload, first: Workload, small: Outline, taken: list[Outline]
) -> Outline | None:
    """Small sizes for another workload: with the model of `small`, the first's, and shapes not `taken`."""
    source = small.task.spec
    own, theirs = integers_in(workload.sizes), integers_in(first.sizes)
    differing = {key for key in own | theirs if own.get(key) != theirs.get(key)}
    sizes = {name: value for name, value in source.sizes.items() if name not in first.sizes} | workload.sizes
    literals = {key: value for key, value in source.literals.items() if key not in differing}
    try:
        start = outline(dataclasses.replace(source, sizes=sizes, literals=literals))
    except TaskError:
        return None
    used = [sketch.shapes for sketch in taken] if workload.sketch.shapes != first.sketch.shapes else []

    def unfit(sketch: Outline) -> float:
        return max(excess(sketch) / max(excess(small), 1), 1.01 if sketch.shapes in used else 0)

    found = shrink(start, unfit, lambda sketch: same_model(sketch, small))
    return found if same_model(found, small) and excess(found) <= AT_MOST else None


def further_sizes(full: Outline, main: Outline) -> list[Outline]:
    """A tall version and a wide one, where the main sizes are not.

    Small sizes fit in one block, which hides faults between blocks and a block too short for a whole row.
    """
    shape = _main_shape(full)
    if not shape or len(full.costs.calls) > _DEEP_NETWORK_CALLS * (3 if full.gradients else 1):
        return []
    aspects: list[Callable[[Outline], bool]] = [
        lambda sketch: _main_shape(sketch)[0] >= min(shape[0], LARGEST_TILE + 1),
        lambda sketch: _main_shape(sketch)[-1] == shape[-1],
    ]
    if any(gradient.element_size() < 4 for gradient in full.outputs[full.first_gradient :]):
        rows = min(math.prod(shape[:-1]), SUMMED_ROWS)
        aspects.insert(0, lambda sketch: math.prod(_main_shape(sketch)[:-1]) >= rows)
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
