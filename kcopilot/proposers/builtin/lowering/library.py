"""Rules for what stays with PyTorch, spelled as a person would where the operator is a common one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Lowered, Rules, own_shape
from kcopilot.proposers.builtin.lowering.views import along, permute
from kcopilot.proposers.builtin.lowering.windows import described
from kcopilot.proposers.builtin.sizes import Dimension, Size
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import (
    KINDS,
    Call,
    Code,
    Fill,
    Input,
    Memory,
    Outcome,
    Permute,
    Pointwise,
    Value,
)

RULES = Rules()


def _result(b: Builder, name: str, known: dict[int, Size] | None = None, position: int = 0) -> Memory:
    """`known` holds the sizes that follow from the operands'; forward reads the others from the result."""
    key, spec = b.next_key(), b.node.results[position]
    if spec is None:
        raise Unsupported("forward reads a number out of a tensor")
    shape = tuple((known or {}).get(axis, size) for axis, size in enumerate(own_shape(key, spec)))
    return Memory(key=key, name=name, shape=shape, dtype=spec.dtype)


def _call(b: Builder, result: Memory, function: str, *args: Any, **kwargs: Any) -> Memory:
    b.calls.append(Call(function, list(args), kwargs, result))
    return result


def any_operator(b: Builder, args: Sequence[Any], kwargs: dict[str, Any]) -> Lowered:
    if not re.fullmatch(r"(aten|prims)\.\w+\.\w+", b.node.op, re.ASCII):
        raise Unsupported("forward uses an operator that is not one of PyTorch's own")
    name = b.node.op.split(".")[1]
    if name.endswith("_"):
        raise Unsupported("forward changes a tensor in place")
    if name == "as_strided":
        raise Unsupported("forward depends on how a tensor is laid out in memory")
    call = Call(f"torch.ops.{b.node.op.removesuffix('.default')}", list(args), kwargs)
    if used := b.used_results():
        positions = range(len(b.node.results))
        call.results = [_result(b, name, position=i) if i in used else None for i in positions]
    else:
        call.results = _result(b, name)
    b.calls.append(call)
    return call.results


@RULES.register("mm", "bmm")
def matrix_product(b: Builder, left: Value, right: Value) -> Value:
    result = _result(b, "product", dict(enumerate([*left.shape[:-1], right.shape[-1]])))
    b.factors[result] = (left, right)
    if isinstance(right, Permute) and right.order == (1, 0):
        return _call(b, result, "F.linear", left, right.source)
    return _call(b, result, "torch.matmul", left, right)


@RULES.register("addmm")
def linear(b: Builder, bias: Value, left: Value, right: Value) -> Value:
    """The bias stays here, since cuBLAS adds it for free."""
    result = _result(b, "linear", {0: left.shape[0], 1: right.shape[1]})
    b.factors[result] = (left, right, bias)
    if isinstance(right, Permute) and len(bias.shape) == 1:
        return _call(b, result, "F.linear", left, right.source, bias)
    return _call(b, result, "torch.addmm", bias, left, right)


@RULES.register("convolution")
def convolution(b: Builder, x: Value, weight: Value, bias: Value | None, *settings: Any) -> Value:
    """PyTorch adds the bias in a pass of its own, so it moves into the next kernel where there is one."""
    stride, padding, dilation, transposed, output_padding, groups = settings
    kwargs = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    if transposed:
        kwargs["output_padding"] = output_padding
    if layer := b.layer(weight, "Conv"):
        kwargs = {name: Code(f"self.{layer}.{name}") for name in kwargs}
    elif groups > 1:
        kwargs["groups"] = x.shape[1] / weight.shape[1] if not transposed else groups
    function = f"F.conv{'_transpose' if transposed else ''}{len(x.shape) - 2}d"
    operands = described(x, weight, bias, settings)
    known = {0: x.shape[0], **({1: bias.shape[0]} if bias else {})}
    is_summable = groups == 1 and x.dtype in KINDS
    if is_summable and b.choices.method.sum_first:  # There may be no result to read the sizes from.
        known = dict(enumerate([x.shape[0], weight.shape[transposed], *operands.image]))
    result = _result(b, "convolved", known)
    convolved: Value = result
    if result.dtype in KINDS and len(x.shape) > 3 and b.choices.takes("convolutions", "channels_last"):
        convolved = _channels_last(b, result, function, x, weight, kwargs)
    elif bias and result.dtype in KINDS and b.feeds_only_kernels():
        b.calls.append(Call(function, [x, weight, None], kwargs, result, "The next kernel adds the bias."))
    else:
        b.convolved |= {result: operands} if is_summable else {}
        return _call(b, result, function, x, weight, bias, **kwargs)
    b.convolved |= {convolved: operands._replace(bias=None)} if is_summable else {}
    if bias is None:
        return b.derive(Outcome, convolved, convolved.shape, operator="repack")
    return b.apply("add", convolved, along(b, bias, 1, convolved), name="biased")


def _channels_last(
    b: Builder, plain: Memory, function: str, x: Value, weight: Value, kwargs: dict[str, Any]
) -> Value:
    """cuDNN works in this layout, and would otherwise convert to it and back in passes of its own."""
    rank = len(x.shape)
    last, back = [0, *range(2, rank), 1], [0, rank - 1, *range(1, rank - 1)]
    key, pixels = b.next_key(), b.store(permute(b, x, last), "pixels", "repack", x.dtype)
    renamed = {
        size: Size.of(replace(symbol, tensor=key, axis=back[symbol.axis]))
        for size in plain.shape
        for symbol in size.symbols
        if isinstance(symbol, Dimension) and symbol.tensor == plain.key
    }
    shape = tuple(renamed.get(plain.shape[axis], plain.shape[axis]) for axis in last)
    result = Memory(key=key, name="channels_last", shape=shape, dtype=plain.dtype)
    arguments, comment = [permute(b, pixels, back), weight, None], "Channels come last, in and out."
    b.calls.append(Call(function, arguments, kwargs, result, comment, f".permute{tuple(last)}"))
    return permute(b, result, back)


@RULES.register("native_batch_norm")
def batch_norm(b: Builder, x: Value, weight: Value, bias: Value, *statistics: Any) -> list[Value]:
    if b.used_results() != {0}:
        raise LeaveToLibrary
    result = _result(b, "batch_normed", dict(enumerate(x.shape)))
    mean, variance, *settings = statistics
    if layer := b.layer(mean, "BatchNorm"):
        return [_call(b, result, f"self.{layer}", x)]
    return [_call(b, result, "F.batch_norm", x, mean, variance, weight, bias, *settings)]


@RULES.register("max_pool2d_with_indices", "max_pool3d_with_indices")
def max_pool(b: Builder, x: Value, *settings: Any) -> list[Value]:
    if b.used_results() != {0}:
        raise LeaveToLibrary
    return [_pool(b, x, b.node.op.split(".")[1].removesuffix("_with_indices"), settings)]


@RULES.register("avg_pool2d", "avg_pool3d")
def average_pool(b: Builder, x: Value, *settings: Any) -> Value:
    return _pool(b, x, b.node.op.split(".")[1], settings)


def _pool(b: Builder, x: Value, function: str, settings: Sequence[Any]) -> Value:
    leading = x.shape[: -3 if function.endswith("3d") else -2]
    return _call(b, _result(b, "pooled", dict(enumerate(leading))), f"F.{function}", x, *settings)


@RULES.register("copy_")
def write_back(b: Builder, target: Value, value: Value) -> None:
    """Of side effects, only a layer's count of its batches is kept up. Inputs must stay unchanged."""
    layer = b.layer(target, "BatchNorm")
    if isinstance(target, Input) or any(call.function == f"self.{layer}" for call in b.calls):
        return
    match value:
        case Outcome(source=Pointwise(function="add", parts=(counter, Fill() as step))) if counter is target:
            b.updates.append(Call("torch.add", [target, step.number], {"out": target}))
        case _:
            raise Unsupported("forward changes one of the module's own tensors")
