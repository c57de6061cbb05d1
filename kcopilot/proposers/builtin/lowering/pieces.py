"""Rules for operators that join, pick or create elements, which takes a kernel."""

from dataclasses import replace

from kcopilot.proposers.builtin.functions import SCANS
from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.views import bound, new_shape, positions, sliced, whole_number
from kcopilot.proposers.builtin.sizes import (
    ONE,
    ZERO,
    Shape,
    Size,
    divided_up,
    named,
    total,
)
from kcopilot.proposers.builtin.values import (
    Concatenate,
    Fill,
    Flip,
    Gather,
    Number,
    Outcome,
    Scan,
    Value,
    beneath_views,
    needs_kernel,
)

RULES = Rules()

_MOST_PIECES = 4
"""A kernel computes every piece of a concatenation for every element, and keeps one."""


@RULES.register("flip")
def flip(b: Builder, x: Value, dims: list[int]) -> Value:
    for axis in (dim % len(x.shape) for dim in dims if x.shape and x.shape[dim] != ONE):
        match x:
            case Outcome(source=Scan(source=Outcome(source=Flip() as inner)) as scan) if (
                scan.axis == inner.axis == axis and not scan.backwards
            ):
                backwards = replace(scan, key=b.next_key(), source=inner.source, backwards=True)
                x = replace(x, key=b.next_key(), source=backwards)
            case _:
                x = b.derive(Flip, x, x.shape, axis=axis)
    return x


@RULES.register("cat")
def concatenate(b: Builder, pieces: list[Value], dim: int = 0) -> Value:
    match pieces:
        # An exclusive scan: the neutral element may as well go in first, and then one kernel does it all.
        case [Fill(number=Number(first, None)), Outcome(source=Scan(backwards=False) as scan) as outcome] if (
            scan.axis == dim % len(scan.shape) and first == SCANS[scan.reduction][-1]
        ):
            longer = _joined(b, [pieces[0], scan.source], dim)
            scan = replace(scan, key=b.next_key(), source=longer, shape=longer.shape)
            return replace(outcome, key=b.next_key(), source=scan, shape=longer.shape)
    computed = any(needs_kernel(beneath_views(piece)) for piece in pieces)
    for count in range(1, len(pieces)):
        b.constants.note_position(total(piece.shape[dim] for piece in pieces[:count]))
    if len(pieces) > _MOST_PIECES or not (computed or b.feeds_only_kernels()):
        raise LeaveToLibrary
    return _joined(b, pieces, dim)


def _joined(b: Builder, pieces: list[Value], dim: int) -> Value:
    axis, shape = dim % len(pieces[0].shape), list(pieces[0].shape)
    for piece in pieces:
        _assume_equal_but_for(b, axis, piece.shape, pieces[0].shape)
    shape[axis] = total(piece.shape[axis] for piece in pieces)
    parts = tuple(b.convert(piece, b.kind) for piece in pieces)
    dtype = b.result.dtype
    return Concatenate(
        key=b.next_key(), name="joined", shape=tuple(shape), dtype=dtype, parts=parts, axis=axis
    )


def padded(b: Builder, x: Value, multiple: int, name: str) -> Value:
    """With zeros after the last axis, so that each row starts where a wide load can."""
    *outer, size = x.shape
    length = named(divided_up(size, multiple), name) * multiple
    zeros = b.fill(Number(0.0), (*outer, total([length, size * -1])), x.dtype)
    return Concatenate(
        key=b.next_key(),
        name="padded",
        shape=(*outer, length),
        dtype=x.dtype,
        parts=(x, zeros),
        axis=len(outer),
    )


@RULES.register("slice_scatter")
def slice_scatter(
    b: Builder,
    x: Value,
    piece: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    """The gradient of a slice: the piece, between what is left of `x`."""
    if step != 1:
        raise LeaveToLibrary
    axis, size = dim % len(x.shape), x.shape[dim]
    first = bound(b, start or 0, size)
    last = total([first, piece.shape[axis]])
    before, after = sliced(b, x, axis, ZERO, first), sliced(b, x, axis, last, total([size, last * -1]))
    joined = _joined(b, [part for part in (before, piece, after) if part.count.traced], axis)
    joined.shape = x.shape
    return joined


@RULES.register("gather")
def gather(b: Builder, x: Value, dim: int, indices: Value, **_: object) -> Value:
    others = [axis for axis in range(len(x.shape)) if axis != dim % len(x.shape)]
    if not x.shape or any(x.shape[axis].traced != indices.shape[axis].traced for axis in others):
        raise LeaveToLibrary
    axis = dim % len(x.shape)
    _assume_equal_but_for(b, axis, indices.shape, x.shape)
    shape = (*x.shape[:axis], indices.shape[axis], *x.shape[axis + 1 :])
    return b.derive(Gather, x, shape, axis=axis, indices=indices)


def _assume_equal_but_for(b: Builder, skipped: int, left: Shape, right: Shape) -> None:
    for axis, pair in enumerate(zip(left, right, strict=True)):
        if axis != skipped:
            b.equalities.assume(*pair)


def _filled(b: Builder, value: float, shape: Shape) -> Value:
    return b.fill(b.constants.number(value), shape, b.result.dtype)


@RULES.register("scalar_tensor")
def scalar_tensor(b: Builder, value: float, **_: object) -> Value:
    return _filled(b, value, ())


@RULES.register("full")
def full(b: Builder, shape: list[int], value: float, **_: object) -> Value:
    return _filled(b, value, new_shape(b))


@RULES.register("empty", "empty_permuted")
def empty(b: Builder, *_: object, **__: object) -> Value:
    return b.fill(Number(0), new_shape(b), b.result.dtype)


@RULES.register("full_like")
def full_like(b: Builder, x: Value, value: float, **_: object) -> Value:
    return _filled(b, value, x.shape)


@RULES.register("arange.start_step")
def arange(b: Builder, start: float, end: float, step: float = 1, **_: object) -> Value:
    if not (isinstance(start, int) and isinstance(end, int) and isinstance(step, int)) or min(end, step) < 1:
        raise LeaveToLibrary
    length = total([whole_number(b, end), Size.of(step - 1 - start)], step)
    result = positions(b, ONE if length.traced == 1 else length)
    result = result if step == 1 else b.apply("mul", result, Number(step))
    return b.convert(result if start == 0 else b.apply("add", result, Number(start)), b.kind)
