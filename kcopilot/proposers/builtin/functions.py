"""The Triton behind each pointwise function and reduction. NaN and infinity behave as in PyTorch."""

from dataclasses import dataclass

from kcopilot.proposers.builtin.values import Kind


@dataclass(frozen=True)
class Function:
    template: str
    """`{0}`, `{1}` and so on are the operands."""
    noun: str
    """What to call a variable that holds the result."""
    result: Kind | None = None
    """None: the kind of its last operand."""
    helper: str | None = None
    """A definition that the template calls."""


_GELU = """
@triton.jit
def gelu(x):
    return 0.5 * x * (1.0 + tl.erf(x * 0.7071067811865476))
"""
_GELU_TANH = """
@triton.jit
def gelu_tanh(x):
    # 0.5 * (1 + tanh(u)) is sigmoid(2 * u), which is cheaper and does not cancel for negative u.
    return x * tl.sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x))
"""
_TANH_SOFTPLUS = """
@triton.jit
def tanh_softplus(x):
    # tanh(log(1 + e)) is n / (n + 2) with n = e * (e + 2). Past 20 it is 1, and e would soon overflow.
    e = tl.exp(tl.where(x > 20.0, 20.0, x))
    n = e * (e + 2.0)
    return n / (n + 2.0)
"""
_REMAINDER = """
@triton.jit
def remainder(x, divisor):
    # The result takes the divisor's sign, as in Python.
    rest = libdevice.fmod(x, divisor)
    return tl.where((rest != 0) & ((rest < 0) != (divisor < 0)), rest + divisor, rest)
"""
_ROUND_TO_TF32 = """
@triton.jit
def round_to_tf32(x):
    # Tensor cores cut the last 13 bits off, which would shrink every product a little.
    rounded = ((x.to(tl.int32, bitcast=True) + 0x1000) & -0x2000).to(tl.float32, bitcast=True)
    return tl.where(x == x, rounded, x)
"""
_FLOAT16_UNIT = """
@triton.jit
def float16_unit(largest):
    # In units of this power of two, a row's largest value lies just inside float16's range.
    exponent = largest.to(tl.int32, bitcast=True) >> 23
    return (tl.maximum(exponent - 14, 1) << 23).to(tl.float32, bitcast=True)
"""
_RANK = """
@triton.jit
def rank(x, position):
    # One integer that sorts by value, with NaN on top, and then by earliest position.
    bits = tl.where(x == 0, 0, x.to(tl.int32, bitcast=True))
    ordered = tl.where(x == x, bits ^ ((bits >> 31) & 0x7FFFFFFF), 0x7FFFFFFF)
    return (ordered.to(tl.int64) << 32) - position
"""

_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_IN_TRITON = ["ceil", "cos", "erf", "floor", "log", "log2", "sin"]
# Built from exp and log, these would lose their accuracy near zero.
_IN_LIBDEVICE = ["acos", "asin", "atan", "cosh", "expm1", "log10", "log1p", "sinh", "tan", "tanh", "trunc"]

FUNCTIONS: dict[str, Function] = {
    "add": Function("{0} + {1}", "summed"),
    "sub": Function("{0} - {1}", "difference"),
    "mul": Function("{0} * {1}", "scaled"),
    "div": Function("{0} / {1}", "quotient"),
    "neg": Function("-{0}", "negated"),
    "abs": Function("tl.abs({0})", "magnitude"),
    "sign": Function("tl.where({0} > 0, 1.0, tl.where({0} < 0, -1.0, 0.0))", "sign"),
    "square": Function("{0} * {0}", "squared"),
    "cube": Function("{0} * {0} * {0}", "cubed"),
    "pow": Function("libdevice.pow({0}, {1})", "power"),
    "sqrt": Function("tl.sqrt({0})", "root"),
    "rsqrt": Function("tl.rsqrt({0})", "inverse_root"),
    "exp": Function("tl.exp({0})", "exponential"),
    "exp2": Function("tl.exp2({0})", "exponential"),
    "round": Function("libdevice.rint({0})", "rounded"),
    "fmod": Function("libdevice.fmod({0}, {1})", "rest"),
    "remainder": Function("remainder({0}, {1})", "rest", helper=_REMAINDER),
    "maximum": Function("tl.maximum({0}, {1}, tl.PropagateNan.ALL)", "at_least"),
    "minimum": Function("tl.minimum({0}, {1}, tl.PropagateNan.ALL)", "at_most"),
    "where": Function("tl.where({0}, {1}, {2})", "selected"),
    "sigmoid": Function("tl.sigmoid({0})", "sigmoid"),
    "relu": Function("tl.where({0} < 0, 0.0, {0})", "rectified"),
    "gelu": Function("gelu({0})", "activated", helper=_GELU),
    "gelu_tanh": Function("gelu_tanh({0})", "activated", helper=_GELU_TANH),
    "tanh_softplus": Function("tanh_softplus({0})", "gate", helper=_TANH_SOFTPLUS),
    "and": Function("{0} & {1}", "both"),
    "or": Function("{0} | {1}", "either"),
    "xor": Function("{0} ^ {1}", "one_of"),
    "not": Function("~{0}", "inverted"),
    "isnan": Function("{0} != {0}", "is_nan", "bool"),
    "to_bool": Function("{0} != 0", "nonzero", "bool"),
    "to_int": Function("{0}.to(tl.int64)", "as_integer", "int"),
    "to_float": Function("{0}.to(tl.float32)", "as_float", "float"),
    "round_to_float16": Function("{0}.to(tl.float16).to(tl.float32)", "rounded"),
    "round_to_bfloat16": Function("{0}.to(tl.bfloat16).to(tl.float32)", "rounded"),
    "round_to_tf32": Function("round_to_tf32({0})", "rounded", helper=_ROUND_TO_TF32),
    "float16_unit": Function("float16_unit({0})", "unit", helper=_FLOAT16_UNIT),
    "rank": Function("rank({0}, {1})", "ranked", "int", helper=_RANK),
    "position_of": Function("-{0} & 0xFFFFFFFF", "position"),
    # For indices, which are never negative where they count.
    "floordiv": Function("{0} // {1}", "index"),
    "mod": Function("{0} % {1}", "index"),
    "at_least_one": Function("tl.maximum({0}, 1)", "index"),
    **{name: Function(f"{{0}} {sign} {{1}}", "condition", "bool") for name, sign in _COMPARISONS.items()},
    **{name: Function(f"tl.{name}({{0}})", name) for name in _IN_TRITON},
    **{name: Function(f"libdevice.{name}({{0}})", name) for name in _IN_LIBDEVICE},
}


@dataclass(frozen=True)
class Reduction:
    across: Function
    """Reduces a tile's columns to one."""
    combine: str
    """The pointwise function that merges two partial results."""
    neutral: dict[Kind, float]


def _keeping_nan(name: str) -> Function:
    helper = f"""
@triton.jit
def {name}_or_nan(tile):
    # tl.{name} skips NaN, where PyTorch returns it.
    has_nan = tl.max((tile != tile).to(tl.int32), axis=1, keep_dims=True) > 0
    return tl.where(has_nan, float("nan"), tl.{name}(tile, axis=1, keep_dims=True))
"""
    return Function(f"{name}_or_nan({{0}})", f"row_{name}", helper=helper)


def _plain(name: str) -> Function:
    return Function(f"tl.{name}({{0}}, axis=1, keep_dims=True)", f"row_{name}")


_INFINITY = float("inf")
REDUCTIONS: dict[str, Reduction] = {
    "sum": Reduction(_plain("sum"), "add", {"float": 0.0, "int": 0}),
    "max": Reduction(_keeping_nan("max"), "maximum", {"float": -_INFINITY}),
    "min": Reduction(_keeping_nan("min"), "minimum", {"float": _INFINITY}),
    # What softmax subtracts. It may skip NaN, which spreads through the sum anyway.
    "peak": Reduction(_plain("max"), "maximum", {"float": -_INFINITY}),
    "best": Reduction(_plain("max"), "maximum", {"int": -(2**63) + 1}),
}

SCANS = {"sum": ("tl.cumsum", "+", 0.0), "prod": ("tl.cumprod", "*", 1.0)}
"""The function, the sign that joins its result to the carry, and the neutral value."""

HELPER_NAMES = tuple(
    function.template.partition("(")[0]
    for function in [*FUNCTIONS.values(), *(reduction.across for reduction in REDUCTIONS.values())]
    if function.helper
)
