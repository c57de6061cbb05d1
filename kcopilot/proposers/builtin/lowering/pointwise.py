"""Rules for operators that work element by element."""

import math
from functools import partial

from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Operand, Rules
from kcopilot.proposers.builtin.sizes import Shape, Size
from kcopilot.proposers.builtin.values import (
    Fill,
    Number,
    Outcome,
    Pointwise,
    Reduce,
    Reshape,
    Value,
    Weight,
    beneath_views,
    needs_kernel,
)

RULES = Rules()

_FLOAT_FUNCTIONS = """
    acos asin atan ceil cos cosh erf exp exp2 expm1 floor fmod log log10 log1p log2 relu remainder round
    rsqrt sigmoid sign sin sinh sqrt tan trunc
"""
_EXACT_POWERS = {2: "square", 3: "cube", 0.5: "sqrt", -0.5: "rsqrt"}


def _floats(b: Builder, *operands: Operand) -> list[Value]:
    if b.kind != "float":
        raise LeaveToLibrary
    return [b.convert(b.traced(operand), "float") for operand in operands]


def _numbers(b: Builder, *operands: Operand) -> list[Value]:
    if b.kind == "bool":
        raise LeaveToLibrary
    return [b.convert(b.traced(operand), b.kind) for operand in operands]


def _float_function(function: str, b: Builder, *operands: Operand) -> Value:
    return b.apply(function, *_floats(b, *operands))


def _number_function(function: str, b: Builder, *operands: Operand) -> Value:
    return b.apply(function, *_numbers(b, *operands))


def _comparison(function: str, b: Builder, left: Value, right: Operand) -> Value:
    if b.is_backward and function == "eq" and isinstance(right, Value) and left.kind == "float":
        # A maximum's gradient finds the element by equality, which a recomputed one might miss.
        b.stored += filter(needs_kernel, map(beneath_views, (left, right)))
    if left.kind == "bool":  # As a signed one-bit integer, True would sort below False.
        left = b.convert(left, "int")
    if left.dtype in ("float16", "bfloat16") and not isinstance(right, Value):
        right = b.apply(f"round_to_{left.dtype}", b.convert(b.traced(right), "float"))
    return b.apply(function, left, b.traced(right))


def _logical(function: str, b: Builder, *operands: Operand) -> Value:
    if b.kind != "bool":
        raise LeaveToLibrary
    return b.apply(function, *(b.convert(operand, "bool") for operand in operands))


RULES.update({name: partial(_float_function, name) for name in _FLOAT_FUNCTIONS.split()})
RULES.update({name: partial(_number_function, name) for name in ("abs", "maximum", "minimum", "neg")})
RULES.update({name: partial(_comparison, name) for name in ("eq", "ge", "gt", "le", "lt", "ne")})
RULES.update(
    {
        f"{family}_{name}": partial(_logical, name)
        for family in ("bitwise", "logical")
        for name in ("and", "not", "or", "xor")
    }
)


@RULES.register("tanh")
def tanh(b: Builder, x: Value) -> Value:
    """Mish arrives as the tanh of a spelled-out softplus, which one exponential can replace."""
    if (choice := _parts(x, "where")) and (test := _parts(choice[0], "gt")):
        logarithm = _parts(choice[2], "log1p")
        is_softplus = logarithm and _parts(logarithm[0], "exp") == test[:1] == choice[1:2]
        if is_softplus and isinstance(test[1], Fill) and test[1].number == Number(20.0):
            return b.apply("tanh_softplus", choice[1])
    return b.apply("tanh", *_floats(b, x))


def _parts(value: Value, function: str) -> tuple[Value, ...]:
    """Of the function that an operator ends in, if it is this one."""
    match value:
        case Outcome(source=Pointwise() as last) if last.function == function:
            return last.parts
    return ()


@RULES.register("add")
def add(b: Builder, left: Value, right: Operand, alpha: float = 1, function: str = "add") -> Value:
    left, right = _numbers(b, left, right)
    return b.apply(function, left, right if alpha == 1 else b.apply("mul", right, *_numbers(b, alpha)))


RULES["sub"] = partial(add, function="sub")


def _factor(b: Builder, operand: Operand, tensor: Operand) -> Operand:
    if isinstance(operand, Value | Number) or not isinstance(tensor, Value):
        return operand
    inputs = [size for x in b.inputs for size in (*x.shape, x.count)]
    shapes = [_before_reduction(tensor), *reversed(b.forward_shapes.values())]
    return b.constants.factor(operand, shapes, inputs, total=not tensor.shape, head=_head_size(b, tensor))


def _head_size(b: Builder, value: Value) -> Size | None:
    """The inner size of a product of two activations, as attention's scores are."""
    while value not in b.factors and isinstance(value, Outcome | Reshape):
        value = value.source
    operands = b.factors.get(value, ())
    is_scores = operands and not any(isinstance(beneath_views(each), Weight) for each in operands)
    return operands[0].shape[-1] if is_scores else None


def _before_reduction(value: Value) -> Shape:
    """A sum is divided by a size of what was summed."""
    origin = value
    while isinstance(origin, Outcome | Reshape):
        origin = origin.source
    return origin.source.shape if isinstance(origin, Reduce) else value.shape


@RULES.register("mul")
def multiply(b: Builder, left: Value, right: Operand) -> Value:
    name = "product" if isinstance(right, Value) and right.shape == left.shape else None
    return b.apply("mul", *_numbers(b, left, _factor(b, right, left)), name=name)


@RULES.register("div.Tensor", "div.Scalar")
def divide(b: Builder, left: Value, right: Operand) -> Value:
    return b.apply("div", *_floats(b, left, _factor(b, right, left)))


@RULES.register("reciprocal")
def reciprocal(b: Builder, x: Value) -> Value:
    return b.apply("div", 1.0, x, name="reciprocal")


@RULES.register("pow")
def power(b: Builder, base: Operand, exponent: Operand) -> Value:
    [base] = _floats(b, base)
    return (
        b.apply("pow", base, exponent) if isinstance(exponent, Value | Number) else raised(b, base, exponent)
    )


def raised(b: Builder, base: Value, exponent: float) -> Value:
    """Takes the same short cuts as PyTorch, which matters for negative zero and infinity."""
    if exponent in _EXACT_POWERS:
        return b.apply(_EXACT_POWERS[exponent], base)
    if exponent in (-1, -2):
        return reciprocal(b, raised(b, base, -exponent))
    return base if exponent == 1 else b.apply("pow", base, exponent)


@RULES.register("clamp", "hardtanh")
def clamp(b: Builder, x: Value, low: Operand | None = None, high: Operand | None = None) -> Value:
    if b.node.op.startswith("aten.hardtanh"):
        low, high = -1 if low is None else low, 1 if high is None else high
    [x] = _numbers(b, x)
    for function, bound in (("maximum", low), ("minimum", high)):
        if bound is not None:
            x = b.apply(function, x, *_numbers(b, bound), name="clamped")
    return x


@RULES.register("where.self")
def where(b: Builder, condition: Value, chosen: Value, other: Value) -> Value:
    return b.where(condition, chosen, other)


@RULES.register("isnan")
def isnan(b: Builder, x: Value) -> Value:
    return b.apply("isnan", x)


@RULES.register("isinf")
def isinf(b: Builder, x: Value) -> Value:
    return b.apply("eq", b.apply("abs", b.convert(x, "float")), math.inf, name="is_infinite")


@RULES.register("gelu")
def gelu(b: Builder, x: Value, approximate: str = "none") -> Value:
    return b.apply("gelu_tanh" if approximate == "tanh" else "gelu", *_floats(b, x))


@RULES.register("leaky_relu")
def leaky_relu(b: Builder, x: Value, negative_slope: float = 0.01) -> Value:
    return b.where(b.apply("gt", x, 0), x, b.apply("mul", x, b.traced(negative_slope)), "activated")


@RULES.register("elu")
def elu(b: Builder, x: Value, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Value:
    def times(value: Value, factor: float) -> Value:
        return value if factor == 1 else b.apply("mul", value, b.traced(factor))

    negative = times(b.apply("expm1", times(x, input_scale)), alpha)
    return times(b.where(b.apply("gt", x, 0), x, negative, "activated"), scale)


@RULES.register("copy.default")
def copy(b: Builder, target: Value, x: Value, non_blocking: bool = False) -> Value:
    """What `target[...] = x` becomes. Only a broadcast needs the target."""
    if [size.traced for size in x.shape] != b.result.shape:
        raise LeaveToLibrary
    return cast(b, x)


@RULES.register("_to_copy")
def cast(b: Builder, x: Value, **_: object) -> Value:
    converted = b.convert(x, b.kind)
    if b.result.dtype in ("float16", "bfloat16") and b.result.dtype != x.dtype:
        return b.apply(f"round_to_{b.result.dtype}", converted)
    return converted
