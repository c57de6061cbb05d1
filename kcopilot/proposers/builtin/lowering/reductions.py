"""Rules for reductions, and for the operators made of them: softmax and the norms."""

import math
from collections.abc import Sequence
from functools import partial

from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.pointwise import raised
from kcopilot.proposers.builtin.lowering.views import along, positions, whole_number
from kcopilot.proposers.builtin.sizes import ONE, Setting, Size, product, total
from kcopilot.proposers.builtin.values import Number, Value, Weight

RULES = Rules()
Axes = int | Sequence[int] | None


def _axes(x: Value, axes: Axes) -> list[int]:
    """As in ATen, none at all means every axis."""
    listed = [axes] if isinstance(axes, int) else axes
    return sorted(axis % len(x.shape) for axis in listed) if listed and x.shape else [*range(len(x.shape))]


def _dropping(b: Builder, reduced: Value, axes: list[int], keepdim: bool) -> Value:
    return b.reshape(
        reduced, [size for axis, size in enumerate(reduced.shape) if keepdim or axis not in axes]
    )


def _count(x: Value, axes: list[int]) -> Size:
    return product(x.shape[axis] for axis in axes)


def _mean(b: Builder, x: Value, axes: list[int]) -> Value:
    summed = b.reduce("sum", b.convert(x, "float"), axes)
    return b.apply("div", summed, Number.counting(_count(x, axes)), name="mean")


def _moments(b: Builder, x: Value, axes: list[int], correction: int = 0) -> tuple[Value, Value]:
    """The centred values and their variance. E[x²] - E[x]² would save a pass, but cancels badly."""
    centred = b.apply("sub", x, _mean(b, x, axes), name="centred")
    squares = b.reduce("sum", b.apply("square", centred), axes, "sum_of_squares")
    freedom = total([_count(x, axes), Size.of(-correction)])
    if freedom.traced <= 0:
        raise LeaveToLibrary
    return centred, b.apply("div", squares, Number.counting(freedom), name="variance")


def _plain(
    reduction: str, b: Builder, x: Value, dim: Axes = None, keepdim: bool = False, **_: object
) -> Value:
    axes = _axes(x, dim)
    return _dropping(b, b.reduce(reduction, b.convert(x, b.kind), axes), axes, keepdim)


RULES["sum"] = partial(_plain, "sum")
RULES["amax"] = RULES["max.default"] = partial(_plain, "max")
RULES["amin"] = RULES["min.default"] = partial(_plain, "min")


def _extreme(reduction: str, b: Builder, x: Value, dim: int, keepdim: bool = False) -> list[Value]:
    """The extreme and its first position, which costs nothing unless it is used."""
    if not (axes := _axes(x, dim)):
        raise LeaveToLibrary
    extreme, size = b.reduce(reduction, x, axes), x.shape[dim]
    found = b.apply("or", b.apply("eq", x, extreme), b.apply("isnan", x), name="is_extreme")
    candidates = b.where(found, along(b, positions(b, size), axes[0], x), Number.counting(size), "candidates")
    first = b.reduce("first", candidates, axes, "position")
    return [_dropping(b, value, axes, keepdim) for value in (extreme, first)]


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
    return _dropping(b, _moments(b, x, _axes(x, dim), int(correction))[1], _axes(x, dim), keepdim)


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


def _normalised(b: Builder, x: Value, axes: list[int], eps: float) -> Value:
    if b.used_results() != {0}:
        raise LeaveToLibrary
    centred, spread = _moments(b, x, axes)
    inverse_std = b.apply("rsqrt", b.apply("add", spread, b.traced(eps)), name="inverse_std")
    return b.apply("mul", centred, inverse_std, name="normalised")


def _affine(b: Builder, x: Value, weight: Value | None, bias: Value | None, axis: int | None = None) -> Value:
    for function, operand in (("mul", weight), ("add", bias)):
        if operand is not None:
            x = b.apply(function, x, operand if axis is None else along(b, operand, axis, x), name="affine")
    return x


@RULES.register("native_layer_norm")
def layer_norm(
    b: Builder, x: Value, shape: list[int], weight: Value | None, bias: Value | None, eps: float
) -> list[Value]:
    return [_affine(b, _normalised(b, x, _axes(x, range(-len(shape), 0)), eps), weight, bias)]


@RULES.register("native_group_norm")
def group_norm(
    b: Builder, x: Value, weight: Value | None, bias: Value | None, *settings: float
) -> list[Value]:
    count, eps = int(settings[-2]), settings[-1]
    layer = weight.path.rpartition(".")[0] if isinstance(weight, Weight) else ""
    if count == 1:
        groups = ONE
    elif count == x.shape[1].traced:
        groups = x.shape[1]
    elif b.reference.layers.get(layer) == "GroupNorm":
        groups = Size.of(Setting(f"self.{layer}.num_groups", count))
    else:
        groups = whole_number(b, count)
    grouped = b.reshape(x, [x.shape[0], groups, x.shape[1] / groups, *x.shape[2:]])
    normalised = _normalised(b, grouped, [*range(2, len(grouped.shape))], eps)
    return [_affine(b, b.reshape(normalised, x.shape), weight, bias, axis=1)]


@RULES.register("native_batch_norm")
def instance_norm(
    b: Builder, x: Value, weight: Value | None, bias: Value | None, running_mean: Value | None, *rest: float
) -> list[Value]:
    """Instance norm arrives as a batch norm that keeps no running statistics."""
    if running_mean is not None:
        raise LeaveToLibrary
    axes = [axis for axis in range(len(x.shape)) if axis != 1]
    return [_affine(b, _normalised(b, x, axes, eps=rest[-1]), weight, bias, axis=1)]
