"""Rules for sliding windows: pools, and the convolutions that the generated code computes itself."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from kcopilot.proposers.builtin.lowering.builder import Builder, Convolved, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.pieces import padded
from kcopilot.proposers.builtin.lowering.products import float16_unit, in_units
from kcopilot.proposers.builtin.lowering.views import along, permute, sliced
from kcopilot.proposers.builtin.sizes import ONE, ZERO, Setting, Size, named, product, total
from kcopilot.proposers.builtin.values import (
    WORKING,
    Convolution,
    Number,
    Outcome,
    Pool,
    Value,
    Window,
)

RULES = Rules()

_MOST_TAPS = 1024
"""One thread walks a whole window, so a larger one is better treated as a reduction."""
_FEWEST_CHANNELS = 4
_WIDE_LOAD = 16
"""Bytes."""
_SECTOR = 8
"""Elements of float32 that memory moves together."""


def _windows(taps: Sequence[Size], *settings: Sequence[int], overhangs: bool = False) -> tuple[Window, ...]:
    """A setting with one item holds for every axis."""
    stride, padding, dilation = (list(setting) * (len(taps) // len(setting)) for setting in settings)
    return tuple(Window(*each, overhangs) for each in zip(taps, stride, padding, dilation, strict=True))


def _slid(size: Size, window: Window) -> Size:
    """How many windows fit. One that overhangs must still start before the right padding."""
    spare = [(window.taps * -window.dilation), Size.of(2 * window.padding + window.dilation - 1)]
    if window.overhangs:
        spare = [Size.of(min(total(spare).traced + window.stride - 1, window.padding - 1))]
    return _or_one(total([size, *spare, Size.of(window.stride)], window.stride))


def _spread(size: Size, window: Window, extra: int) -> Size:
    """The length of a transposed convolution's result."""
    constant = extra + 1 - window.stride - window.dilation - 2 * window.padding
    return _or_one(total([size * window.stride, window.taps * window.dilation, Size.of(constant)]))


def _named(sizes: Iterable[Size]) -> list[Size]:
    backwards = zip(reversed(list(sizes)), ("out_width", "out_height", "out_planes"), strict=False)
    return [named(size, name) for size, name in backwards][::-1]


def _or_one(size: Size) -> Size:
    return ONE if size.traced == 1 else size


def _pool(
    b: Builder, reduction: str, x: Value, windows: tuple[Window, ...], name: str, weights: Value | None = None
) -> Value:
    if x.kind != "float" or product(window.taps for window in windows).traced > _MOST_TAPS:
        raise LeaveToLibrary
    # Overlapping windows would each compute an earlier pool again.
    overlaps = any(window.taps.traced > window.stride for window in windows)
    if overlaps and isinstance(x, Outcome) and "pool" in x.operator:
        b.stored.append(x)
    shape = [*x.shape[: -len(windows)], *_named(map(_slid, x.shape[-len(windows) :], windows))]
    if weights is None and _lie_far_apart(windows[-1]) and b.choices.takes("spread_windows"):
        return _spread_over_threads(b, reduction, x, windows, shape, name)
    fields = {"reduction": reduction, "windows": windows, "weights": weights}
    return b.derive(Pool, x, shape, name=name, dtype=WORKING, **fields)


def _lie_far_apart(window: Window) -> bool:
    """Whether the windows tile their axis, and each is so wide that its neighbour reads other sectors."""
    is_plain = not (window.padding or window.overhangs) and window.dilation == 1
    return is_plain and window.taps.traced == window.stride >= _SECTOR


def _spread_over_threads(
    b: Builder, reduction: str, x: Value, windows: tuple[Window, ...], shape: list[Size], name: str
) -> Value:
    """Each thread takes one column of a window, and a reduction across threads finishes it."""
    taps, axis = windows[-1].taps, len(shape) - 1
    width = shape[-1] * taps
    covered = sliced(b, x, axis, ZERO, width)
    down = (*windows[:-1], Window(ONE))
    fields = {"name": "window_column", "dtype": WORKING, "reduction": reduction, "windows": down}
    columns = b.derive(Pool, covered, [*shape[:-1], width], **fields)
    return b.reshape(b.reduce(reduction, b.reshape(columns, [*shape, taps]), [axis + 1], name), shape)


def _pool_windows(
    b: Builder, taps: list[int], stride: Sequence[int], *rest: Any, ceil: bool
) -> tuple[Window, ...]:
    rank = 3 if "pool3d" in b.node.op else 2
    sizes = [Size.of(count) for count in taps * (rank // len(taps))]
    return _windows(sizes, stride or taps, *rest, overhangs=ceil)


@RULES.register("max_pool2d_with_indices", "max_pool3d_with_indices")
def max_pool(
    b: Builder,
    x: Value,
    taps: list[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    dilation: Sequence[int] = (1,),
    ceil_mode: bool = False,
) -> list[Value]:
    if b.used_results() != {0}:
        raise LeaveToLibrary
    windows = _pool_windows(b, taps, stride, padding, dilation, ceil=ceil_mode)
    return [_pool(b, "max", x, windows, name="window_max")]


@RULES.register("avg_pool2d", "avg_pool3d")
def average_pool(
    b: Builder,
    x: Value,
    taps: list[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Value:
    windows = _pool_windows(b, taps, stride, padding, (1,), ceil=ceil_mode)
    counts_padding = count_include_pad and any(padding)
    divisor: Value | int = divisor_override or math.prod(window.taps.traced for window in windows)
    if not divisor_override and (ceil_mode or (any(padding) and not counts_padding)):
        if counts_padding:
            raise LeaveToLibrary
        ones = b.fill(Number(1.0), x.shape[-len(windows) :], WORKING)
        divisor = _pool(b, "sum", ones, windows, name="window_size")
    return b.apply("div", _pool(b, "sum", x, windows, name="window_sum"), divisor, name="average")


@RULES.register("convolution")
def convolution(b: Builder, x: Value, weight: Value, bias: Value | None, *settings: Any) -> Value:
    operands, count = described(x, weight, None, settings), settings[-1]
    windows, transposed = operands.windows, operands.transposed
    if b.kind != "float":
        raise LeaveToLibrary
    if count == x.shape[1].traced == b.result.shape[1] > 1 and not transposed:
        b.equalities.assume(x.shape[1], weight.shape[0])
        filters = b.reshape(weight, [weight.shape[0], *weight.shape[2:]])
        result = _pool(b, "sum", x, windows, weights=filters, name="convolved")
    else:
        ways = ["channels_last"] * (len(windows) > 1)
        if b.choices.has_tensor_cores and b.result.shape[1] // count >= _FEWEST_CHANNELS:
            ways += ["own", *["own_split"] * (b.choices.convolution_tf32 and x.dtype == "float32")]
        if not b.choices.convolves(*ways).startswith("own"):
            raise LeaveToLibrary
        result = _as_product(b, operands, count)
        b.convolved |= {result: operands} if count == 1 else {}
    return result if bias is None else b.apply("add", result, along(b, bias, 1, result), name="biased")


def described(x: Value, weight: Value, bias: Value | None, settings: Sequence[Any]) -> Convolved:
    *geometry, transposed, output_padding, _ = settings
    windows = _windows(weight.shape[2:], *geometry)
    extras = output_padding * (len(windows) // len(output_padding))
    image = map(_spread, x.shape[2:], windows, extras) if transposed else map(_slid, x.shape[2:], windows)
    return Convolved(x, weight, bias, windows, transposed, tuple(_named(image)))


def _as_product(b: Builder, operands: Convolved, count: int) -> Value:
    """Tensor cores want the summed axis adjacent in memory, so both operands get their channels last."""
    x, weight, _, windows, transposed, sizes = operands
    batch, channels, *image = x.shape
    spatial = range(2, len(x.shape))
    if transposed:
        layer = b.layer(weight, "Conv")
        groups = Size.of(Setting(f"self.{layer}.groups", count) if layer and count > 1 else count)
    else:
        groups = ONE if count == 1 else channels / weight.shape[1]
    order = [0, 1 + transposed, *(axis + 1 for axis in spatial), 2 - transposed]
    grouped = b.reshape(weight, [groups, _or_one(weight.shape[0] / groups), *weight.shape[1:]])
    filters, pixels = permute(b, grouped, order), permute(b, x, [0, *spatial, 1])
    rounds = b.choices.convolution_tf32 and b.choices.method.convolutions == "own"
    rounds &= x.dtype == "float32"
    units = []
    if rounds and b.choices.takes("narrowed"):
        # A unit for each image and one for each filter, since neither changes along the sum.
        image_unit = float16_unit(b, x, range(1, len(x.shape)), "image")
        filter_unit = float16_unit(b, filters, range(2, len(filters.shape)), "filter")
        pixels, filters = in_units(b, pixels, image_unit), in_units(b, filters, filter_unit)
        ones = [ONE] * len(image)
        units = [b.reshape(image_unit, [batch, ONE, ONE, *ones])]
        units += [b.reshape(filter_unit, [*filters.shape[:2], *ones])]
    dtype = "float16" if units else x.dtype
    wide = _WIDE_LOAD // (4 if dtype == "float32" else 2)
    if count == 1 and channels.traced % wide:
        filters, pixels = (padded(b, operand, wide, "channel_groups") for operand in (filters, pixels))
    if rounds and not units:
        filters, pixels = b.apply("round_to_tf32", filters), b.apply("round_to_tf32", pixels)
    filters, pixels = b.store(filters, "filters", "repack", dtype), b.store(pixels, "pixels", "repack", dtype)
    pixels = b.reshape(pixels, [batch, *image, groups, _or_one(pixels.shape[-1] / groups)])
    convolved = Convolution(
        key=b.next_key(),
        name="convolved",
        shape=(batch, groups, filters.shape[1], *sizes),
        dtype=WORKING,
        parts=(pixels, filters),
        precision="tf32" if rounds or x.dtype != "float32" else "tf32x3",
        windows=windows,
        transposed=transposed,
    )
    b.products.append(convolved)
    result = b.apply("mul", convolved, b.apply("mul", *units), name="rescaled") if units else convolved
    return b.reshape(result, [batch, groups * filters.shape[1], *sizes])
