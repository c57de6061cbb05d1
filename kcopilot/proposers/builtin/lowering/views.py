"""Rules for operators that arrange or create elements. Their integer arguments become run-time sizes."""

from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from kcopilot.proposers.builtin.functions import SCANS
from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.sizes import (
    ONE,
    ZERO,
    Shape,
    Size,
    divided_up,
    matching_runs,
    named,
    product,
    total,
)
from kcopilot.proposers.builtin.values import (
    Concatenate,
    Expand,
    Fill,
    Flip,
    Gather,
    Number,
    Outcome,
    Permute,
    Positions,
    Scan,
    Slice,
    Value,
    beneath_views,
    needs_kernel,
)

VIEWS = Rules()
"""These hold for any dtype."""
RULES = Rules()

_MOST_PIECES = 4
"""A kernel computes every piece of a concatenation for every element, and keeps one."""
_FINEST_FRACTION = 4


def whole_number(b: Builder, value: int) -> Size:
    """A size that appears from nowhere, as the length of an `arange` does."""
    if value == 1 or b.constants.is_literal(value):
        return Size.of(value)
    return (
        b.constants.setting(value, of_sizes=False)
        or b.constants.setting(value, of_sizes=True)
        or next((size for x in b.inputs for size in x.shape if size.traced == value), Size.of(value))
    )


def _new_shape(b: Builder, like: Value | None = None) -> Shape:
    """The result's, where only numbers give it. Axes that `like` already has are not worth explaining."""
    if b.is_backward and (known := b.forward_shapes.get(tuple(b.result.shape))):
        return known
    old = (ONE,) * len(b.result.shape) + (like.shape if like else ())
    pairs = zip(old[len(old) - len(b.result.shape) :], b.result.shape, strict=True)
    return tuple(size if size.traced == value else whole_number(b, value) for size, value in pairs)


def along(b: Builder, vector: Value, axis: int, tensor: Value) -> Value:
    """Lines a vector up with one axis of a tensor."""
    return b.reshape(vector, [vector.count, *[ONE] * (len(tensor.shape) - axis - 1)])


def positions(b: Builder, size: Size) -> Value:
    return Positions(key=b.next_key(), name="position", shape=(size,), dtype="int64")


@VIEWS.register("alias", "clone", "detach", "lift_fresh_copy")
def unchanged(b: Builder, x: Value, **_: object) -> Value:
    return x


@VIEWS.register("squeeze", "unsqueeze")
def with_unit_axes(b: Builder, x: Value, *_: object) -> Value:
    return reshape(b, x, b.result.shape)


@VIEWS.register("view.default", "_unsafe_view")
def reshape(b: Builder, x: Value, requested: list[int]) -> Value:
    shape = [Size.of(size) for size in b.result.shape]
    inferred = requested.index(-1) if -1 in requested else None
    for old, new in matching_runs(x.shape, tuple(shape)):
        whole = product(x.shape[axis] for axis in old)
        parts = _factorise(b, whole, {axis: shape[axis].traced for axis in new}, inferred)
        shape = [parts.get(axis, size) for axis, size in enumerate(shape)]
    return b.reshape(x, shape)


def _factorise(b: Builder, whole: Size, traced: dict[int, int], inferred: int | None) -> dict[int, Size]:
    """Explains all but one of the parts that a size is split into; that one takes what is left."""
    parts: dict[int, Size] = {}
    merged = [Size.of(symbol) for symbol, power in whole.factors if power > 0]
    for axis, value in traced.items():
        if earlier := next((size for size in merged if size.traced == value), None):
            merged.remove(earlier)
            parts[axis] = earlier
        elif len(traced) > 1 and b.constants.is_literal(value):
            parts[axis] = Size.of(value)
        elif len(traced) > 1 and (setting := b.constants.setting(value, of_sizes=False)):
            parts[axis] = setting
    unexplained = [axis for axis in traced if axis not in parts] or list(traced)
    rest = inferred if inferred in traced else unexplained[-1]
    parts = {
        axis: parts.get(axis) or whole_number(b, value) for axis, value in traced.items() if axis != rest
    }
    return {**parts, rest: whole / product(parts.values())}


@VIEWS.register("permute")
def permute(b: Builder, x: Value, dims: list[int]) -> Value:
    order = tuple(axis % len(dims) for axis in dims)
    if isinstance(x, Permute):
        order = tuple(x.order[axis] for axis in order)
        x = x.source
    if list(order) == sorted(order):
        return x
    return b.derive(Permute, x, [x.shape[axis] for axis in order], order=order)


@VIEWS.register("expand")
def expand(b: Builder, x: Value, *_: object, **__: object) -> Value:
    ranked = (ONE,) * (len(b.result.shape) - len(x.shape)) + x.shape
    shape = tuple(
        size if size.traced == new.traced else new for size, new in zip(ranked, _new_shape(b, x), strict=True)
    )
    return x if shape == x.shape else b.derive(Expand, x, shape)


@VIEWS.register("repeat")
def repeat(b: Builder, x: Value, repeats: list[int]) -> Value:
    ranked = (ONE,) * (len(repeats) - len(x.shape)) + x.shape
    pairs = [(whole_number(b, count), size) for count, size in zip(repeats, ranked, strict=True)]
    spaced = b.reshape(x, [size for _, old in pairs for size in (ONE, old)])
    copies = b.derive(Expand, spaced, [size for pair in pairs for size in pair])
    return b.reshape(copies, [count * size for count, size in pairs])


def _bound(b: Builder, value: int, size: Size) -> Size:
    """A position along an axis: counted from the end, or a simple fraction of the way, or as given."""
    if value >= size.traced:
        return size
    if value == 0 or value <= -size.traced:
        return ZERO
    if value < 0:
        return total([size, _bound(b, -value, size) * -1])
    if b.is_backward and (known := b.constants.number(value)).formula == "{}" and known.size:
        return known.size
    if b.constants.is_literal(value) or value == 1:
        return Size.of(value)
    if setting := b.constants.setting(value, of_sizes=False):
        return setting
    share = Fraction(value, size.traced)
    return size * share if share.denominator <= _FINEST_FRACTION else whole_number(b, value)


def sliced(b: Builder, x: Value, axis: int, start: Size, length: Size, step: int = 1) -> Value:
    if length == x.shape[axis]:
        return x
    shape = [*x.shape[:axis], ONE if length.traced == 1 else length, *x.shape[axis + 1 :]]
    return b.derive(Slice, x, shape, axis=axis, start=start, step=step)


@VIEWS.register("slice.Tensor")
def slice_(
    b: Builder, x: Value, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Value:
    axis, size = dim % len(x.shape), x.shape[dim]
    first, last = _bound(b, start or 0, size), size if end is None else _bound(b, end, size)
    for position in (first,) if last == size else (first, last):
        b.constants.note_position(position)
    return sliced(b, x, axis, first, total([last, first * -1, Size.of(step - 1)], step), step)


@VIEWS.register("select.int")
def select(b: Builder, x: Value, dim: int, index: int) -> Value:
    axis = dim % len(x.shape)
    b.constants.note_position(position := _bound(b, index, x.shape[axis]))
    picked = sliced(b, x, axis, position, ONE)
    return b.reshape(picked, x.shape[:axis] + x.shape[axis + 1 :])


@VIEWS.register("split_with_sizes")
def split(b: Builder, x: Value, lengths: list[int], dim: int = 0) -> list[Value]:
    axis, size = dim % len(x.shape), x.shape[dim]
    if len(set(lengths)) == 1:
        sizes = [size * Fraction(1, len(lengths))] * len(lengths)
    else:
        sizes = [_bound(b, length, size) for length in lengths[:-1]]
        sizes.append(total([size, *(part * -1 for part in sizes)]))
    starts = accumulate(sizes, lambda start, length: total([start, length]), initial=ZERO)
    return [sliced(b, x, axis, start, length) for start, length in zip(starts, sizes, strict=False)]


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
    first = _bound(b, start or 0, size)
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
    return _filled(b, value, _new_shape(b))


@RULES.register("empty", "empty_permuted")
def empty(b: Builder, *_: object, **__: object) -> Value:
    return b.fill(Number(0), _new_shape(b), b.result.dtype)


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
