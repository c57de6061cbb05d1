"""Arithmetic that Triton's interpreter lacks or gets wrong: bf16, TF32 products and libdevice."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

from ..faults import NeedsGpu

# Bits of an fp32 operand that a product keeps. Tensor cores drop the rest; they do not round.
_KEPT_BITS = {"TF32": 0xFFFFE000, "BF16x3": 0xFFFFFF80}

_AS_IN_TORCH = (
    "acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh erf erfc erfinv exp exp2 expm1 floor fmax "
    "fmin fmod hypot isfinite isinf isnan ldexp lgamma log log10 log1p log2 nextafter pow rsqrt signbit sin "
    "sinh sqrt tan tanh trunc"
)
_LIBDEVICE: dict[str, Callable[..., torch.Tensor]] = {
    **{name: getattr(torch, name) for name in _AS_IN_TORCH.split()},
    "abs": torch.abs,
    "fabs": torch.abs,
    "powi": torch.pow,
    "rint": torch.round,
    "nearbyint": torch.round,
    "llrint": torch.round,
    "finite": torch.isfinite,
    "div": torch.div,
    "fdiv": torch.div,
    "fdivide": torch.div,
    "frcp": torch.reciprocal,
    "fsqrt": torch.sqrt,
    "frsqrt": torch.rsqrt,
    "erfcx": torch.special.erfcx,
    "normcdf": torch.special.ndtr,
    "normcdfinv": torch.special.ndtri,
    "exp10": lambda x: 10**x,
    "cbrt": lambda x: x.sign() * x.abs() ** (1 / 3),
    "round": lambda x: x.sign() * (x.abs() + 0.5).floor(),
    "saturate": lambda x: x.clamp(0, 1),
    "fma": lambda x, y, z: x * y + z,
}


def mend_numerics() -> None:
    builder = InterpreterBuilder
    for name in ("binary_op", "unary_op", "create_fma"):
        setattr(builder, name, _through_fp32(getattr(builder, name)))
    for name in ("cast_impl", "create_fp_to_fp"):
        setattr(builder, name, _casting_bf16(getattr(builder, name)))
    builder.get_bf16 = lambda self, value: _narrow(np.array([value], np.float32))
    builder.create_minnumf = lambda self, a, b: self.binary_op(a, b, np.fmin)
    builder.create_maxnumf = lambda self, a, b: self.binary_op(a, b, np.fmax)
    builder.create_erf = lambda self, x: _call(torch.erf, [x], x.dtype.scalar)
    builder.create_extern_elementwise = _libdevice
    builder.create_inline_asm = _inline_assembly

    dot = builder.create_dot
    builder.create_dot = lambda self, a, b, total, precision, *rest: dot(
        self, _dot_operand(a, precision), _dot_operand(b, precision), total, precision, *rest
    )

    reduce = interpreter.ReduceOps.apply_impl

    def reduce_in_fp32(self: Any, inputs: Any) -> Any:
        if len(inputs) > 1 or inputs[0].dtype != tl.bfloat16:
            return reduce(self, inputs)
        result = reduce(self, (inputs[0].to(tl.float32),))
        return (result[0] if isinstance(result, list) else result).to(tl.bfloat16)

    interpreter.ReduceOps.apply_impl = reduce_in_fp32


def _is_bf16(value: Any) -> bool:
    return (
        isinstance(value, TensorHandle)
        and value.dtype.scalar == tl.bfloat16
        and value.data.dtype == np.uint16
    )


def _widen(value: Any) -> Any:
    if not _is_bf16(value):
        return value
    return TensorHandle((value.data.astype(np.uint32) << 16).view(np.float32), tl.float32)


def _narrow(data: Any) -> Any:
    rounded = torch.from_numpy(np.array(data, np.float32)).bfloat16()
    return TensorHandle(rounded.view(torch.uint16).numpy(), tl.bfloat16)


def _through_fp32(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The interpreter keeps bf16 as 16-bit integers, and would add those."""

    def wrapper(*args: Any) -> Any:
        if not _is_bf16(args[1]):
            return operation(*args)
        result = operation(*map(_widen, args))
        return result if result.data.dtype == np.bool_ else _narrow(result.data)

    return wrapper


def _casting_bf16(cast: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(self: Any, value: Any, target: Any, *rounding: Any) -> Any:
        value = _widen(value)
        if target.scalar == tl.bfloat16:
            return _narrow(value.data)
        return (
            value
            if value.dtype.scalar == target.scalar == tl.float32
            else cast(self, value, target, *rounding)
        )

    return wrapper


def _dot_operand(value: Any, precision: Any) -> Any:
    if value.dtype.scalar == tl.float32 and precision.name in _KEPT_BITS:
        kept = value.data.view(np.uint32) & np.uint32(_KEPT_BITS[precision.name])
        return TensorHandle(kept.view(np.float32), tl.float32)
    return _widen(value)


def _libdevice(
    self: Any, library: str, path: str, symbol: str, operands: Any, result: Any, pure: bool
) -> Any:
    name = symbol.removeprefix("__nv_").removeprefix("fast_").partition("_r")[0]
    function = _LIBDEVICE.get(name) or _LIBDEVICE.get(name[:-1])  # A last f or d names the type.
    if function is None:
        raise NeedsGpu(f"the interpreter has no {symbol}")
    return _call(function, operands, result.scalar)


def _call(function: Callable[..., torch.Tensor], operands: Any, dtype: Any) -> Any:
    values = function(*(torch.from_numpy(operand.data.astype(np.float64)) for operand in operands))
    return TensorHandle(values.numpy().astype(interpreter._get_np_dtype(dtype)), dtype)


def _inline_assembly(*_: Any) -> Any:
    raise NeedsGpu("it uses inline assembly")
