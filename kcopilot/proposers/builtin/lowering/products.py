"""Rules for matrix products that the generated code computes itself."""

import math
from collections.abc import Sequence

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
    if b.result.dtype != "float32" or (b.choices.matmul_tf32 and not b.choices.takes("narrowed")):
        result = _multiply(b, [left, right], "tf32")
    elif b.choices.matmul_tf32:
        result = _in_float16(b, left, right, is_split=False)
    elif m * n / (m + n) < _WORTH_SPLITTING_AHEAD and not (is_weight and b.choices.takes("prepared")):
        result = _multiply(b, [left, right], "tf32x3")
    else:
        result = _in_float16(b, left, right, is_split=True)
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


def float16_unit(b: Builder, x: Value, axes: Sequence[int], name: str) -> Value:
    """The power of two in which the finite elements along these axes just fit float16's range."""
    magnitude = b.apply("abs", x)
    finite = b.where(b.apply("lt", magnitude, math.inf), magnitude, 0.0, "finite")
    unit = b.apply("float16_unit", b.reduce("peak", finite, axes, "largest"))
    return b.store(unit, f"{name}_unit", "scale", WORKING)


def in_units(b: Builder, x: Value, unit: Value) -> Value:
    return b.apply("mul", x, b.apply("div", 1.0, unit, name="inverse_unit"))


def _in_float16(b: Builder, left: Value, right: Value, is_split: bool) -> Value:
    is_ragged = left.shape[-1].traced % _ALIGNED != 0
    left_unit, *lefts = _halves(b, left, len(left.shape) - 1, "left", is_ragged, is_split)
    right_unit, *rights = _halves(b, right, len(right.shape) - 2, "right", is_ragged, is_split)
    parts = [part for pair in zip(lefts, rights, strict=True) for part in pair]
    scaled = _multiply(b, parts, "halves" if is_split else "tf32")
    return b.apply("mul", scaled, b.apply("mul", left_unit, right_unit), name="product")


def _halves(b: Builder, x: Value, inner: int, side: str, pads: bool, is_split: bool) -> list[Value]:
    """`x = unit * (high + low)`. A float16 holds 11 bits, as TF32 does, and a unit a row keeps it in range.

    Tensor cores read float16 in either layout, so an operand is transposed only to align its rows.
    """
    order = list(range(len(x.shape)))
    if isinstance(x, Permute):
        order = [x.order.index(axis) for axis in order]
    if pads or x.shape[order[-1]].traced % _ALIGNED:
        order = [*(axis for axis in range(len(x.shape)) if axis != inner), inner]
    x, inner = permute(b, x, order), order.index(inner)
    x = padded(b, x, _ALIGNED, "depth_groups") if pads else x
    unit = float16_unit(b, x, [inner], side)
    scaled = in_units(b, x, unit)
    if is_split:
        high = b.store(b.apply("round_to_float16", scaled), f"{side}_high", "split", "float16")
        parts = [high, b.store(b.apply("sub", scaled, high), f"{side}_low", "split", "float16")]
    else:
        parts = [b.store(scaled, side, "narrow", "float16")]
    back = [order.index(axis) for axis in range(len(order))]
    return [permute(b, part, back) for part in (unit, *parts)]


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
