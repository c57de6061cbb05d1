"""Rules for operators that only rearrange elements. Their integer arguments become run-time sizes."""

from fractions import Fraction
from itertools import accumulate

from kcopilot.proposers.builtin.lowering.builder import Builder, Rules
from kcopilot.proposers.builtin.sizes import (
    ONE,
    ZERO,
    Shape,
    Size,
    matching_runs,
    product,
    total,
)
from kcopilot.proposers.builtin.values import (
    Expand,
    Permute,
    Positions,
    Slice,
    Value,
)

VIEWS = Rules()
"""These hold for any dtype."""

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


def new_shape(b: Builder, like: Value | None = None) -> Shape:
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
        parts = _factorise(b, [x.shape[axis] for axis in old], {i: shape[i].traced for i in new}, inferred)
        shape = [parts.get(axis, size) for axis, size in enumerate(shape)]
    return b.reshape(x, shape)


def _factorise(b: Builder, old: list[Size], traced: dict[int, int], inferred: int | None) -> dict[int, Size]:
    """Explains all but one of the parts that some sizes are split into; that one takes what is left."""
    whole, parts = product(old), dict[int, Size]()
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
    first = next(iter(traced))
    times, left = divmod(traced[first], old[0].traced)
    if len(old) > 1 and first not in parts and not left:
        # As when attention folds its heads into the batch.
        parts[first] = old[0] * whole_number(b, times)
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
        size if size.traced == new.traced else new for size, new in zip(ranked, new_shape(b, x), strict=True)
    )
    return x if shape == x.shape else b.derive(Expand, x, shape)


@VIEWS.register("repeat")
def repeat(b: Builder, x: Value, repeats: list[int]) -> Value:
    ranked = (ONE,) * (len(repeats) - len(x.shape)) + x.shape
    pairs = [(whole_number(b, count), size) for count, size in zip(repeats, ranked, strict=True)]
    spaced = b.reshape(x, [size for _, old in pairs for size in (ONE, old)])
    copies = b.derive(Expand, spaced, [size for pair in pairs for size in pair])
    return b.reshape(copies, [count * size for count, size in pairs])


def bound(b: Builder, value: int, size: Size) -> Size:
    """A position along an axis: counted from the end, or a simple fraction of the way, or as given."""
    if value >= size.traced:
        return size
    if value == 0 or value <= -size.traced:
        return ZERO
    if value < 0:
        return total([size, bound(b, -value, size) * -1])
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
    first, last = bound(b, start or 0, size), size if end is None else bound(b, end, size)
    for given in filter(None, (start, end)):
        b.indexing.note_bound(size, given)
    if end == (start or 0) + 1:  # As `unbind` is traced.
        b.indexing.note_pick(size, start or 0)
    for position in (first,) if last == size else (first, last):
        b.constants.note_position(position)
    return sliced(b, x, axis, first, total([last, first * -1, Size.of(step - 1)], step), step)


@VIEWS.register("select.int")
def select(b: Builder, x: Value, dim: int, index: int) -> Value:
    axis = dim % len(x.shape)
    b.indexing.note_pick(x.shape[axis], index)
    b.constants.note_position(position := bound(b, index, x.shape[axis]))
    picked = sliced(b, x, axis, position, ONE)
    return b.reshape(picked, x.shape[:axis] + x.shape[axis + 1 :])


@VIEWS.register("split_with_sizes")
def split(b: Builder, x: Value, lengths: list[int], dim: int = 0) -> list[Value]:
    axis, size = dim % len(x.shape), x.shape[dim]
    for index in range(len(lengths)) if set(lengths) == {1} else ():
        b.indexing.note_pick(size, index)
    if len(set(lengths)) == 1:
        sizes = [size * Fraction(1, len(lengths))] * len(lengths)
    else:
        sizes = [bound(b, length, size) for length in lengths[:-1]]
        sizes.append(total([size, *(part * -1 for part in sizes)]))
    starts = accumulate(sizes, lambda start, length: total([start, length]), initial=ZERO)
    return [sliced(b, x, axis, start, length) for start, length in zip(starts, sizes, strict=False)]
