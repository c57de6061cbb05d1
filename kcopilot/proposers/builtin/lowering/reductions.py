"""Rules for reductions, softmax and scans."""

import math
from collections.abc import Sequence
from functools import partial

from kcopilot.proposers.builtin.lowering import sums
from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.pointwise import raised
from kcopilot.proposers.builtin.lowering.views import along, positions, sliced
from kcopilot.proposers.builtin.sizes import ONE, Size, product, total
from kcopilot.proposers.builtin.tuning import FEWEST_ADJACENT, REGISTER_TILE
from kcopilot.proposers.builtin.values import WORKING, Number, Reduce, Scan, Value

RULES = Rules()
Axes = int | Sequence[int] | None
_LONGEST_RANKED = 2**32
"""A position takes half of a 64-bit rank."""


def _axes(x: Value, axes: Axes) -> list[int]:
    """As in ATen, none at all means every axis."""
    listed = [axes] if isinstance(axes, int) else axes
    return sorted(axis % len(x.shape) for axis in listed) if listed and x.shape else [*range(len(x.shape))]


def _dropping(b: Builder, reduced: Value, axes: list[int], keepdim: bool) -> Value:
    return b.reshape(
        reduced, [size for axis, size in enumerate(reduced.shape) if keepdim or axis not in axes]
    )


def count_along(x: Value, axes: list[int]) -> Size:
    return product(x.shape[axis] for axis in axes)


def _mean(b: Builder, x: Value, axes: list[int]) -> Value:
    b.constants.note_count(count_along(x, axes))
    return b.apply(
        "div", sums.summed(b, b.convert(x, "float"), axes), Number.counting(count_along(x, axes)), name="mean"
    )


def moments(b: Builder, x: Value, axes: list[int], correction: int = 0) -> tuple[Value, Value]:
    """The mean and the variance. E[x²] - E[x]² cancels badly, so the squares are taken about a centre."""
    count = count_along(x, axes)
    freedom = total([count, Size.of(-correction)])
    if freedom.traced <= 0:
        raise LeaveToLibrary
    b.constants.note_count(count)
    b.constants.note_count(freedom)
    is_adjacent = len(x.shape) - 1 in axes
    is_long = count.traced * (1 if is_adjacent else FEWEST_ADJACENT) > REGISTER_TILE
    if is_long and b.choices.takes("one_pass_variance"):
        pivot = _middle(b, x, axes)
        shifted = b.apply("sub", x, pivot, name="from_pivot")
        summed = b.reduce("sum", shifted, axes)
        drift = b.apply("div", summed, Number.counting(count), name="drift")
        mean = b.apply("add", pivot, drift, name="mean")
        squares = b.reduce("sum", b.apply("square", shifted), axes, "sum_of_squares")
        if isinstance(summed, Reduce) and isinstance(squares, Reduce):
            summed.partners = squares.partners = (summed, squares)
        squares = b.apply("maximum", b.apply("sub", squares, b.apply("mul", summed, drift)), 0.0)
    else:
        mean = b.apply("div", b.reduce("sum", x, axes), Number.counting(count), name="mean")
        centred = b.apply("sub", x, mean, name="centred")
        squares = b.reduce("sum", b.apply("square", centred), axes, "sum_of_squares")
    return mean, b.apply("div", squares, Number.counting(freedom), name="variance")


def _middle(b: Builder, x: Value, axes: list[int]) -> Value:
    """An element of each row, as a guess at its mean. The ends of a row are often padding."""
    for axis in axes:
        x = sliced(b, x, axis, total([x.shape[axis]], 2), ONE)
    return x


def _plain(
    reduction: str, b: Builder, x: Value, dim: Axes = None, keepdim: bool = False, **_: object
) -> Value:
    axes = _axes(x, dim)
    x = b.convert(x, b.kind)
    return _dropping(
        b, sums.summed(b, x, axes) if reduction == "sum" else b.reduce(reduction, x, axes), axes, keepdim
    )


RULES["sum"] = partial(_plain, "sum")
RULES["amax"] = RULES["max.default"] = partial(_plain, "max")
RULES["amin"] = RULES["min.default"] = partial(_plain, "min")


def _extreme(reduction: str, b: Builder, x: Value, dim: int, keepdim: bool = False) -> list[Value]:
    """The extreme and its first position, which costs nothing unless it is used."""
    if not (axes := _axes(x, dim)):
        raise LeaveToLibrary
    if x.kind != "float" or x.shape[dim].traced >= _LONGEST_RANKED:
        raise LeaveToLibrary
    position = along(b, positions(b, x.shape[dim]), axes[0], x)
    ranked = b.combine("rank", [x if reduction == "max" else b.apply("neg", x), position])
    first = b.apply("position_of", b.reduce("best", ranked, axes, "best"))
    return [_dropping(b, value, axes, keepdim) for value in (b.reduce(reduction, x, axes), first)]


def _position(reduction: str, b: Builder, x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    if dim is None:
        raise LeaveToLibrary
    return _extreme(reduction, b, x, dim, keepdim)[1]


RULES["max.dim"], RULES["min.dim"] = partial(_extreme, "max"), partial(_extreme, "min")
RULES["argmax"], RULES["argmin"] = partial(_position, "max"), partial(_position, "min")


@RULES.register("any")
def any_true(b: Builder, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
    axes = _axes(x, dim)
    hits = b.reduce("sum", b.convert(b.convert(x, "bool"), "int"), axes, "hits")
    return _dropping(b, b.apply("gt", hits, 0, name="any_hit"), axes, keepdim)


@RULES.register("mean")
def mean(b: Builder, x: Value, dim: Axes = None, keepdim: bool = False, **_: object) -> Value:
    return _dropping(b, _mean(b, x, _axes(x, dim)), _axes(x, dim), keepdim)


@RULES.register("var.correction")
def variance(
    b: Builder, x: Value, dim: Axes = None, correction: float | None = None, keepdim: bool = False
) -> Value:
    correction = 1 if correction is None else correction
    if correction != int(correction):
        raise LeaveToLibrary
    return _dropping(b, moments(b, x, _axes(x, dim), int(correction))[1], _axes(x, dim), keepdim)


@RULES.register("var_mean.correction")
def variance_and_mean(
    b: Builder, x: Value, dim: Axes = None, correction: float | None = None, keepdim: bool = False
) -> list[Value]:
    return [variance(b, x, dim, correction, keepdim), mean(b, x, dim, keepdim)]


@RULES.register("linalg_vector_norm")
def vector_norm(
    b: Builder, x: Value, order: float = 2, dim: Axes = None, keepdim: bool = False, **_: object
) -> Value:
    if order == 0:
        raise LeaveToLibrary
    axes, magnitude = _axes(x, dim), x if order == 2 else b.apply("abs", x)
    if math.isinf(order):
        norm = b.reduce("max" if order > 0 else "min", magnitude, axes, "norm")
    else:
        norm = raised(b, b.reduce("sum", raised(b, magnitude, order), axes), 1 / order)
    return _dropping(b, norm, axes, keepdim)


@RULES.register("_softmax", "_log_softmax")
def softmax(b: Builder, x: Value, dim: int, half_to_float: bool) -> Value:
    shifted = b.apply("sub", x, b.reduce("peak", x, _axes(x, dim)), name="shifted")
    exponential = b.apply("exp", shifted)
    normaliser = b.reduce("sum", exponential, _axes(x, dim), "normaliser")
    if b.node.op.startswith("aten._log_softmax"):
        return b.apply("sub", shifted, b.apply("log", normaliser), name="log_probabilities")
    return b.apply("div", exponential, normaliser, name="probabilities")


@RULES.register("cumsum", "cumprod")
def scan(b: Builder, x: Value, dim: int, **_: object) -> Value:
    if b.kind != "float":
        raise LeaveToLibrary
    x, reduction = b.convert(x, "float"), b.node.op.split(".")[1].removeprefix("cum")
    if not x.shape or x.shape[dim] == ONE:
        return x
    name, axis = f"running_{reduction}", dim % len(x.shape)
    return b.derive(Scan, x, x.shape, name=name, dtype=WORKING, reduction=reduction, axis=axis)
