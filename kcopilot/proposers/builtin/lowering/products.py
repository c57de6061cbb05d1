"""Rules for matrix products that the generated code computes itself."""

import math

from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.pieces import padded
from kcopilot.proposers.builtin.lowering.views import permute
from kcopilot.proposers.builtin.sizes import ONE, Size, divided_up, named, product
from kcopilot.proposers.builtin.tuning import SHORTEST_SIDE
from kcopilot.proposers.builtin.values import (
    WORKING,
    MatrixProduct,
    Permute,
    Value,
    Weight,
    beneath_views,
    needs_kernel,
)

RULES = Rules()

_TILE, _STEP = 128, 64
_WORTH_SPLITTING_AHEAD = 384
"""Multiply-adds for each element of the operands, from which a pass over them costs less than it saves."""
_SHORTEST_SHARE = 1024
_ALIGNED = 16
"""Triton loads widely only from rows whose length is a multiple of this."""


@RULES.register("mm", "bmm")
def matrix_product(b: Builder, left: Value, right: Value) -> Value:
    sides = [left.shape[-2].traced, left.shape[-1].traced, right.shape[-1].traced]
    if b.kind == "float" and 1 in (sides[0], sides[2]) and sides[1] > 1 and b.choices.takes("own_vectors"):
        return as_reduction(b, left, right)
    fits = b.kind == "float" and min(sides) >= SHORTEST_SIDE and b.choices.has_tensor_cores
    if not (fits and b.choices.takes("own_matmuls")):
        raise LeaveToLibrary
    m, _, n = sides
    is_weight = isinstance(beneath_views(right), Weight)
    if b.result.dtype != "float32" or b.choices.matmul_tf32:
        result = _multiply(b, [left, right], "tf32")
    elif m * n / (m + n) < _WORTH_SPLITTING_AHEAD and not (is_weight and b.choices.takes("prepared")):
        result = _multiply(b, [left, right], "tf32x3")
    else:
        is_ragged = sides[1] % _ALIGNED != 0
        left_high, left_low, left_unit = _halves(b, left, len(left.shape) - 1, "left", is_ragged)
        right_high, right_low, right_unit = _halves(b, right, len(right.shape) - 2, "right", is_ragged)
        scaled = _multiply(b, [left_high, right_high, left_low, right_low], "halves")
        result = b.apply("mul", scaled, b.apply("mul", left_unit, right_unit), name="product")
    b.factors[result] = (left, right)
    return result


@RULES.register("addmm")
def linear(b: Builder, bias: Value, left: Value, right: Value) -> Value:
    return b.apply("add", matrix_product(b, left, right), bias, name="biased")


def as_reduction(b: Builder, left: Value, right: Value) -> Value:
    """For a product with a vector, which reads each element of the matrix once."""
    spaced = b.reshape(right, [*right.shape[:-2], ONE, *right.shape[-2:]])
    terms = b.apply("mul", b.reshape(left, [*left.shape, ONE]), spaced, name="terms")
    return b.reshape(b.reduce("sum", terms, [len(left.shape) - 1]), [*left.shape[:-1], right.shape[-1]])


def _halves(b: Builder, x: Value, inner: int, side: str, pads: bool) -> tuple[Value, ...]:
    """`x = (high + low) * unit`. Two float16 numbers hold 22 bits, and a unit a row keeps them in range.

    Tensor cores read float16 in either layout, so an operand is transposed only to align its rows.
    """
    order = list(range(len(x.shape)))
    if isinstance(x, Permute):
        order = [x.order.index(axis) for axis in order]
    if pads or x.shape[order[-1]].traced % _ALIGNED:
        order = [*(axis for axis in range(len(x.shape)) if axis != inner), inner]
    x, inner = permute(b, x, order), order.index(inner)
    x = padded(b, x, _ALIGNED, "depth_groups") if pads else x
    largest = b.reduce("peak", b.apply("abs", x), [inner], "largest")
    unit = b.store(b.apply("float16_unit", largest), f"{side}_unit", "scale", WORKING)
    scaled = b.apply("mul", x, b.apply("div", 1.0, unit, name="inverse_unit"))
    high = b.store(b.apply("round_to_float16", scaled), f"{side}_high", "split", "float16")
    low = b.store(b.apply("sub", scaled, high), f"{side}_low", "split", "float16")
    back = [order.index(axis) for axis in range(len(order))]
    return tuple(permute(b, part, back) for part in (high, low, unit))


def _multiply(b: Builder, parts: list[Value], precision: str) -> Value:
    """With too few tiles to fill the GPU, several programs share the inner dimension of each."""
    b.stored += filter(needs_kernel, map(beneath_views, parts))
    *batch, m, k = parts[0].shape
    shape = (*batch, m, parts[1].shape[-1])
    tiles = product(batch).traced * math.prod(-(-side.traced // _TILE) for side in shape[-2:])
    shares = min(b.choices.gpu.processors // tiles, k.traced // _SHORTEST_SHARE)
    share = named(divided_up(k, shares * _STEP), "steps_each") * _STEP if shares > 1 else None
    result = MatrixProduct(
        key=b.next_key(),
        name="total",
        shape=(Size.of(shares), *shape) if share else shape,
        dtype=WORKING,
        parts=tuple(parts),
        precision=precision,
        share=share,
    )
    b.products.append(result)
    return b.reshape(b.reduce("sum", result, [0], "summed"), shape) if share else result
