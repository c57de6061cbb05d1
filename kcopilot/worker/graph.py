"""Describes a module's forward as plain data: the functional ATen graph."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx, nn
from torch._decomp import core_aten_decompositions
from torch.fx.experimental.proxy_tensor import make_fx

Json = dict[str, Any]


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def tensor_spec(value: object) -> Json | None:
    if not isinstance(value, torch.Tensor):
        return None
    return {"shape": list(value.shape), "dtype": dtype_name(value.dtype), "strides": list(value.stride())}


def module_state(model: nn.Module) -> dict[str, torch.Tensor]:
    """Parameters, buffers and plain tensor attributes, by dotted path."""
    state: dict[str, torch.Tensor] = dict(itertools.chain(model.named_parameters(), model.named_buffers()))
    for prefix, module in model.named_modules():
        for name, value in vars(module).items():
            if isinstance(value, torch.Tensor):
                state[f"{prefix}.{name}".lstrip(".")] = value
    return state


def trace(model: nn.Module, inputs: Sequence[Any]) -> Json:
    """The graph in the form that `core.task.Graph` documents. Use meta tensors: it runs forward."""
    state = module_state(model)
    positions = [index for index, value in enumerate(inputs) if isinstance(value, torch.Tensor)]

    def forward(*tensors: torch.Tensor) -> Any:
        arguments = list(inputs)
        for index, tensor in zip(positions, tensors, strict=False):
            arguments[index] = tensor
        weights = dict(zip(state, tensors[len(positions) :], strict=True))
        return torch.func.functional_call(model, weights, tuple(arguments))

    tensors = [inputs[index] for index in positions] + [tensor.detach() for tensor in state.values()]
    decompositions = dict(core_aten_decompositions())
    with torch.no_grad():
        # Decompositions bring in-place operators of their own, so functionalising comes second.
        traced = make_fx(forward, decomposition_table=decompositions)(*tensors)
        if any(_mutates(node) for node in traced.graph.nodes):
            functional = torch.func.functionalize(traced, remove="mutations")
            traced = make_fx(functional, decomposition_table=decompositions)(*tensors)
    traced.graph.eliminate_dead_code()

    sources = iter([("input", index) for index in positions] + [("state", path) for path in state])
    nodes, output = [], None
    for node in traced.graph.nodes:
        if node.op == "output":
            output = _plain(node.args[0])
        elif node.op == "placeholder":
            kind, key = next(sources)
            if kind == "input" or node.users:
                nodes.append(_node(node, kind, [key]))
        elif node.op == "get_attr":
            nodes.append(_node(node, "constant", []))
        else:
            name = "getitem" if node.target is operator.getitem else str(node.target)
            nodes.append(_node(node, name, _plain(node.args)))
    return {"nodes": nodes, "output": output}


def _mutates(node: fx.Node) -> bool:
    return isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable


def _node(node: fx.Node, op: str, args: list[Any]) -> Json:
    value = node.meta.get("val")
    results = value if isinstance(value, tuple | list) else [value]
    return {
        "name": node.name,
        "op": op,
        "args": args,
        "kwargs": {key: _plain(item) for key, item in node.kwargs.items()},
        "results": [tensor_spec(result) for result in results],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, fx.Node):
        return {"node": value.name}
    if isinstance(value, torch.dtype):
        return {"dtype": dtype_name(value)}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return {"other": str(value)}
