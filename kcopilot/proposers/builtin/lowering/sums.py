"""Moves a sum through linear steps to the product before them, and sums an operand of that instead."""

from collections.abc import Sequence

from kcopilot.proposers.builtin.lowering.builder import Builder, Convolved
from kcopilot.proposers.builtin.lowering.products import as_reduction
from kcopilot.proposers.builtin.lowering.views import along, permute, positions
from kcopilot.proposers.builtin.sizes import ONE, Shape, Size, product
from kcopilot.proposers.builtin.values import Number, Outcome, Pointwise, Reshape, Value, Window


def summed(b: Builder, x: Value, axes: Sequence[int]) -> Value:
    """The sum over these axes, which stay with size one."""
    from_end = [axis - len(x.shape) for axis in axes if x.shape[axis] != ONE]
    return b.reduce("sum", _ahead(b, x, from_end) or x, axes)


def _ahead(b: Builder, x: Value, axes: list[int]) -> Value | None:
    """`x` summed over some of the axes, if a product is spared by that. They count from the end."""
    if x in b.factors:
        axis = max(axes, default=-3)
        return _of_product(b, x, axis) if axis >= -2 and b.choices.takes("sum_first") else None
    if x in b.convolved:
        image = {axis for axis in range(2 - len(x.shape), 0) if x.shape[axis] != ONE}
        is_whole = bool(image) and image <= set(axes)
        return _of_convolution(b, b.convolved[x]) if is_whole and b.choices.takes("sum_first") else None
    match x:
        case Outcome() if x.kind == x.source.kind:
            return _ahead(b, x.source, axes)
        case Reshape() if -1 in axes and x.source.shape[-1:] == x.shape[-1:]:
            inner = _ahead(b, x.source, [-1])
            return inner and b.reshape(inner, [*x.shape[:-1], ONE])
        case Pointwise(function="add" | "sub" | "mul" | "div"):
            return _through_affine(b, x, axes)
    return None


def _through_affine(b: Builder, x: Pointwise, axes: list[int]) -> Value | None:
    position = int(x.parts[0].shape != x.shape and x.function != "div")
    part, other = x.parts[position], x.parts[1 - position]
    is_scaling = x.function in ("mul", "div")
    # Following only one operand of the full size keeps the search linear.
    if part.shape != x.shape or other.shape == x.shape:
        return None
    free = [axis for axis in axes if not (is_scaling and _varies(other, axis))]
    if (inner := _ahead(b, part, free)) is None:
        return None
    other = other if is_scaling else _of_shift(b, other, x.shape, inner)
    return b.apply(x.function, *((other, inner) if position else (inner, other)))


def _varies(value: Value, axis: int) -> bool:
    return len(value.shape) >= -axis and value.shape[axis] != ONE


def _of_shift(b: Builder, shift: Value, whole: Shape, result: Value) -> Value:
    """What was added to a tensor of the whole shape, summed over the axes that the result has lost."""
    axes = [axis for axis in range(-len(whole), 0) if not _varies(result, axis)]
    own = [len(shift.shape) + axis for axis in axes if _varies(shift, axis)]
    repeats = product(whole[axis] for axis in axes if not _varies(shift, axis))
    shift = b.reduce("sum", shift, own, "summed_shift")
    return shift if repeats == ONE else b.apply("mul", shift, Number.counting(repeats))


def _of_product(b: Builder, x: Value, axis: int) -> Value:
    left, right, *bias = b.factors[x]
    operand = b.reduce("sum", right if axis == -1 else left, [len(x.shape) + axis], "summed_operand")
    b.stored.append(operand)
    result = as_reduction(b, *((left, operand) if axis == -1 else (operand, right)))
    return b.apply("add", result, _of_shift(b, bias[0], x.shape, result)) if bias else result


def _of_convolution(b: Builder, operands: Convolved) -> Value:
    """Each tap multiplies the sum of the pixels that it meets, which is taken one axis at a time."""
    x, weight, bias, windows, transposed, image = operands
    for position, (window, length) in reversed(list(enumerate(zip(windows, image, strict=True), 2))):
        pixel = b.reshape(
            positions(b, x.shape[position]), [x.shape[position], *[ONE] * (len(x.shape) - position - 1)]
        )
        spaced = b.reshape(x, [*x.shape[:position], ONE, *x.shape[position:]])
        tap = along(b, positions(b, window.taps), position, spaced)
        met = b.where(_meets(b, pixel, tap, window, length, transposed), spaced, 0.0, "met")
        x = b.reduce("sum", met, [position + 1], "pixel_sums")
        b.stored += [x] * (x is not met)
        x = b.reshape(x, x.shape[: position + 1] + x.shape[position + 2 :])
    filters = permute(b, weight, [1, 0, *range(2, len(x.shape))]) if transposed else weight
    terms = b.apply("mul", b.reshape(x, [x.shape[0], ONE, *x.shape[1:]]), filters, name="terms")
    result = b.reduce("sum", terms, range(2, len(terms.shape)))
    result = b.reshape(result, [*result.shape[:2], *[ONE] * len(image)])
    whole = (*result.shape[:2], *image)
    return b.apply("add", result, _of_shift(b, along(b, bias, 1, result), whole, result)) if bias else result


def _meets(b: Builder, pixel: Value, tap: Value, window: Window, length: Size, transposed: bool) -> Value:
    """Whether the pixel and the tap reach a result, of which there are `length`."""

    def times(value: Value, factor: int) -> Value:
        return value if factor == 1 else b.apply("mul", value, factor)

    reach = times(tap, window.dilation)
    reach = b.apply("sub", reach, window.padding) if window.padding else reach
    if transposed:
        place, end = b.apply("add", times(pixel, window.stride), reach, name="place"), length
    else:
        place, end = b.apply("sub", pixel, reach, name="place"), length * window.stride
    inside = b.apply(
        "and", b.apply("ge", place, 0), b.apply("lt", place, Number.counting(end)), name="inside"
    )
    if transposed or window.stride == 1:
        return inside
    return b.apply("and", inside, b.apply("eq", b.apply("mod", place, window.stride), 0))
