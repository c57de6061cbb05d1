"""Finds smaller sizes at which a task still runs, by halving the integer literals that set its shapes."""

import ast
import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable

from .describe import Outline, outline
from .protocol import TaskError
from .tasks import TaskSource, literal_key, tensors_in

SEARCH_SECONDS = 20.0
_SMALLEST_BATCH, _SMALLEST_SIZE = 2, 8


def shrink(full: Outline, excess: Callable[[Outline], float]) -> Outline:
    """A version with `excess` at or below 1, or the nearest found. Batch sizes go first, then the largest."""
    source = full.task.spec
    sizes = _size_literals(source)
    best, stuck = full, set[tuple[str, ...]]()
    deadline = time.process_time() + SEARCH_SECONDS
    while excess(best) > 1 and time.process_time() < deadline:
        move = next((move for move in _moves(sizes, best, excess(best)) if move[0] not in stuck), None)
        if move is None:
            break
        keys, value = move
        smaller = sizes | dict.fromkeys(keys, value)
        attempt = _try(dataclasses.replace(source, literals=smaller))
        if attempt is not None and _volume(attempt) < _volume(best) and excess(attempt) <= excess(best):
            best, sizes = attempt, smaller
        else:
            stuck.add(keys)
    return best


def _moves(sizes: dict[str, int], current: Outline, excess: float) -> list[tuple[tuple[str, ...], int]]:
    """Which literals to change to what, in order of preference."""
    inputs = [tensor for tensor in tensors_in(current.inputs) if tensor.dim() > 1]
    batch = inputs[0].shape[0] if inputs else None
    alike = defaultdict(list)
    for key, value in sizes.items():
        alike[value].append(key)
    moves = []
    for value in sorted(alike, key=lambda value: (value != batch, -value)):
        floor = _SMALLEST_BATCH if value == batch else _SMALLEST_SIZE
        # Odd sizes stay odd, so that masks are still needed. Far from the goal, take two halvings at once.
        smaller = (value // (4 if excess > 16 and value >= 16 * floor else 2)) | (value & 1)
        if floor <= smaller < value:
            # Equal sizes often have to stay equal, so they are also tried together.
            groups = dict.fromkeys([*((key,) for key in alike[value]), tuple(alike[value])])
            moves += [(group, smaller) for group in groups]
    return moves


def _volume(sketch: Outline) -> int:
    return sum(tensor.numel() for tensor in tensors_in(sketch.inputs) + sketch.weights + sketch.outputs)


def _try(source: TaskSource) -> Outline | None:
    try:
        sketch = outline(source)
    except TaskError:
        return None
    return sketch if all(output.numel() for output in sketch.outputs) else None


def _size_literals(source: TaskSource) -> dict[str, int]:
    """The integers in top-level assignments and in the two input functions."""
    places = [
        statement
        for statement in ast.parse(source.source).body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        or (isinstance(statement, ast.FunctionDef) and statement.name in ("get_inputs", "get_init_inputs"))
    ]
    return {
        literal_key(node): source.literals.get(literal_key(node), node.value)
        for place in places
        for node in ast.walk(place)
        if isinstance(node, ast.Constant) and type(node.value) is int
    }
