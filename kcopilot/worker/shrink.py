"""Finds smaller sizes at which a task still runs, by halving the integer literals that set its shapes."""

import ast
import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

from .describe import Outline, outline
from .protocol import TaskError
from .source import TaskSource, assigned_names, integers_in, literal_key
from .tasks import tensors_in

SEARCH_SECONDS = 20.0
_SMALLEST_BATCH, _SMALLEST_SIZE = 2, 8
_INPUT_FUNCTIONS = ("get_inputs", "get_keyword_inputs", "get_init_inputs")


Move = tuple[tuple[str, ...], int]
"""Which literals to change, and to what."""


def shrink(
    full: Outline, excess: Callable[[Outline], float], keeps: Callable[[Outline], bool] = lambda _: True
) -> Outline:
    """A version with `excess` at or below 1, or the nearest found. Batch sizes go first, then the largest."""
    source = full.task.spec
    sizes = original = _size_literals(source)
    best, failed = full, set[Move]()
    deadline = time.process_time() + SEARCH_SECONDS
    while excess(best) > 1 and time.process_time() < deadline:
        moves = _moves(sizes, original, best, hurry=excess(best) > 16)
        move = next((move for move in moves if move not in failed), None)
        if move is None:
            break
        smaller = sizes | dict.fromkeys(*move)
        attempt = _try(dataclasses.replace(source, literals=smaller))
        if (
            attempt
            and keeps(attempt)
            and _volume(attempt) < _volume(best)
            and excess(attempt) <= excess(best)
        ):
            best, sizes = attempt, smaller
        else:
            failed.add(move)
    return best


def _moves(sizes: dict[str, int], original: dict[str, int], current: Outline, hurry: bool) -> Iterator[Move]:
    """In order of preference."""
    batch = next((tensor.shape[0] for tensor in tensors_in(current.inputs) if tensor.dim() > 1), None)
    alike = defaultdict(list)
    for key, value in sizes.items():
        alike[value].append(key)
    for value in sorted(alike, key=lambda value: (value != batch, -value)):
        floor = _SMALLEST_BATCH if value == batch else _SMALLEST_SIZE
        smaller = value // (4 if hurry and value >= 16 * floor else 2)
        # Sizes that differ go on differing, or swapped axes would pass. Odd ones stay odd, to need masks.
        taken = {sizes[key] for key in sizes if original[key] != original[alike[value][0]]}
        options = [size | (value & 1) for size in (smaller, smaller * 3 // 4, smaller * 5 // 4)]
        for size in sorted(options, key=taken.__contains__):
            # Equal sizes often have to stay equal. A batch size is first tried alone, to spare the others.
            groups = [*((key,) for key in alike[value]), tuple(alike[value])]
            if floor <= size < value and (size == options[0] or options[0] in taken):
                yield from ((group, size) for group in (groups if value == batch else groups[::-1]))


def _volume(sketch: Outline) -> int:
    return sum(tensor.numel() for tensor in tensors_in(sketch.inputs) + sketch.weights + sketch.outputs)


def _try(source: TaskSource) -> Outline | None:
    try:
        sketch = outline(source)
    except TaskError:
        return None
    return sketch if all(output.numel() for output in sketch.outputs) else None


def _size_literals(source: TaskSource) -> dict[str, int]:
    """The integers in top-level assignments, in the values set over those, and in the input functions."""
    without_effect = {*source.sizes, "WORKLOADS", "SMALL_SIZES"}
    places = [
        statement
        for statement in ast.parse(source.source).body
        if not set(assigned_names(statement)) <= without_effect
        or (isinstance(statement, ast.FunctionDef) and statement.name in _INPUT_FUNCTIONS)
    ]
    written = {
        literal_key(node): node.value
        for place in places
        for node in ast.walk(place)
        if isinstance(node, ast.Constant) and type(node.value) is int
    }
    return {
        key: source.literals.get(key, value) for key, value in (written | integers_in(source.sizes)).items()
    }
