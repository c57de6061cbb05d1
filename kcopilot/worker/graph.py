"""Describes a module's forward as plain data: the functional ATen graph."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx, nn
from torch._decomp import core_aten_decompositions
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_flatten, tree_leaves_with_path, tree_unflatten

from .outputs import canonical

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


def leaf_paths(args: Sequence[Any], kwargs: Json) -> list[tuple[list[Any], Any]]:
    """Each leaf of the arguments, after its position or keyword and the indices and keys within that."""
    return [
        ([_step(key) for key in path[1:]], leaf) for path, leaf in tree_leaves_with_path((list(args), kwargs))
    ]


def trace(model: nn.Module, inputs: Sequence[Any], keywords: Json | None = None) -> Json:
    """The graph in the form that `core.task.Graph` documents. Use meta tensors: it runs forward."""

    def forward(args: list[Any], kwargs: Json, state: Json, _: object) -> Any:
        return canonical(torch.func.functional_call(model, state, tuple(args), kwargs))

    return trace_function(forward, list(inputs), keywords or {}, module_state(model), {})


def trace_function(
    function: Callable[[list[Any], Json, Json, list[torch.Tensor]], Any],
    args: list[Any],
    kwargs: Json,
    state: dict[str, torch.Tensor],
    output_gradients: dict[int, torch.Tensor],
) -> Json:
    """`function` takes the other four, with the gradients as a list."""
    state = {path: tensor.detach() for path, tensor in state.items()}
    leaves, structure = tree_flatten((args, kwargs, state, list(output_gradients.values())))
    origins = [("input", path) for path, _ in leaf_paths(args, kwargs)]
    origins += [("state", [path]) for path in state] + [("output_gradient", [i]) for i in output_gradients]
    places = [index for index, leaf in enumerate(leaves) if isinstance(leaf, torch.Tensor)]

    def flat_function(*tensors: torch.Tensor) -> Any:
        given = dict(zip(places, tensors, strict=True))
        return function(*tree_unflatten([given.get(i, leaf) for i, leaf in enumerate(leaves)], structure))

    tensors = [leaves[index] for index in places]
    decompositions = dict(core_aten_decompositions())
    with torch.no_grad():
        # Decompositions bring in-place operators of their own, so functionalising comes second.
        traced = make_fx(flat_function, decomposition_table=decompositions)(*tensors)
        if any(_mutates(node) for node in traced.graph.nodes):
            functional = torch.func.functionalize(traced, remove="mutations")
            traced = make_fx(functional, decomposition_table=decompositions)(*tensors)
    if output_gradients:
        # Autograd detaches whatever it saves.
        for node in traced.graph.nodes:
            if node.target in (torch.ops.aten.detach.default, torch.ops.aten.alias.default):
                node.replace_all_uses_with(node.args[0])
    traced.graph.eliminate_dead_code()

    sources = iter(origins[index] for index in places)
    nodes, output = [], None
    for node in traced.graph.nodes:
        if node.op == "output":
            output = _plain(node.args[0])
        elif node.op == "placeholder":
            kind, path = next(sources)
            if kind != "state" or node.users:
                nodes.append(_node(node, kind, path))
        elif node.op == "get_attr":
            nodes.append(_node(node, "constant", []))
        else:
            name = "getitem" if node.target is operator.getitem else str(node.target)
            nodes.append(_node(node, name, _plain(node.args)))
    return {"nodes": nodes, "output": output}


def _step(key: Any) -> int | str:
    step = next(getattr(key, field) for field in ("idx", "key", "name") if hasattr(key, field))
    return step if isinstance(step, int) else str(step)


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
    if isinstance(value, dict):
        return {"dict": {str(key): _plain(item) for key, item in value.items()}}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return {"other": str(value)}
