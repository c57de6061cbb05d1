"""One call of a model: its forward pass, or that and the backward pass.

To the judge, the two together are one more task. The gradients of the outputs are further inputs, and the
gradients that come back are further outputs, so every trial, guard and timer applies to them as it is.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.autograd.graph import get_gradient_edge
from torch.utils._pytree import tree_flatten, tree_map_only, tree_unflatten

from .graph import dtype_name, leaf_paths, module_state, trace_function
from .outputs import canonical
from .protocol import Json, Rejection, TaskError
from .tasks import Task, tensors_in

_HOW = "Run the kernels in a torch.autograd.Function whose backward returns a gradient for each tensor."


def run_pass(task: Task, model: nn.Module, inputs: list[Any]) -> Any:
    """What forward returns; with a backward pass, a list of that and the gradients by name."""
    args, kwargs = task.arguments(inputs)
    plan = task.spec.plan
    if plan is None:
        return model(*args, **kwargs)
    output, gradients = _differentiate(
        model, args, kwargs, plan, inputs[-1], functools.partial(_owned, model)
    )
    named = {wanted["name"]: found for wanted, found in zip(plan["gradients"], gradients, strict=True)}
    if missing := [name for name, gradient in named.items() if gradient is None]:
        raise Rejection("wrong", f"Its backward pass gives no gradient for {', '.join(missing[:8])}. {_HOW}")
    return [tree_map_only(torch.Tensor, torch.Tensor.detach, output), named]


def plan_backward(task: Task, model: nn.Module) -> Json:
    """The outputs that take a gradient, and the inputs and parameters that the reference gives one."""
    if any(isinstance(module, nn.RNNBase) for module in model.modules()):
        raise TaskError(
            "cuDNN has no backward pass for a recurrent layer whose dropout is switched off.",
            "Leave out --backward.",
        )
    args, kwargs = task.arguments(task.inputs(0))
    wanted = _input_gradients(task, model, args, kwargs)
    taken = {gradient["name"] for gradient in wanted}
    wanted += [
        {"name": f"self.{name}" if name in taken else name, "of": "state", "path": [name]}
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    ]
    output, sources = _forward(model, args, kwargs, wanted, functools.partial(_owned, model))
    outputs = {index: tensor for index, tensor in enumerate(tensors_in(output)) if tensor.requires_grad}
    if not outputs or not sources:
        raise TaskError(
            "No output of the task depends differentiably on an input or a parameter.",
            "Leave out --backward.",
        )
    gradients = _backward(list(outputs.values()), sources, list(map(torch.ones_like, outputs.values())))
    return {
        "outputs": [
            {"index": index, "shape": list(tensor.shape), "dtype": dtype_name(tensor.dtype)}
            for index, tensor in outputs.items()
        ],
        "gradients": [entry for entry, found in zip(wanted, gradients, strict=True) if found is not None],
    }


def trace_backward(task: Task, model: nn.Module, inputs: list[Any]) -> Json:
    """`core.task.TaskSpec.backward_graph`."""
    plan = task.spec.plan
    assert plan is not None
    trained = {gradient["path"][0] for gradient in plan["gradients"] if gradient["of"] == "state"}

    def backward(args: list[Any], kwargs: Json, state: Json, incoming: list[torch.Tensor]) -> Any:
        weights = {name: tensor.detach().requires_grad_(name in trained) for name, tensor in state.items()}

        def forward(*given: Any, **named: Any) -> Any:
            return torch.func.functional_call(model, weights, given, named)

        return _differentiate(forward, args, kwargs, plan, incoming, weights.__getitem__)[1]

    incoming = {output["index"]: tensor for output, tensor in zip(plan["outputs"], inputs[-1], strict=True)}
    return trace_function(backward, *task.arguments(inputs), module_state(model), incoming)


def _differentiate(
    forward: Callable[..., Any],
    args: list[Any],
    kwargs: Json,
    plan: Json,
    incoming: list[torch.Tensor],
    parameter: Callable[[str], torch.Tensor],
) -> tuple[Any, list[torch.Tensor | None]]:
    output, sources = _forward(forward, args, kwargs, plan["gradients"], parameter)
    tensors, outputs = tensors_in(output), []
    for wanted in plan["outputs"]:
        index = wanted["index"]
        if index >= len(tensors) or list(tensors[index].shape) != wanted["shape"]:
            raise Rejection(
                "wrong",
                f"It returned tensors of shapes {[list(tensor.shape) for tensor in tensors][:8]}, but the "
                f"reference's output {index} has shape {wanted['shape']}.",
            )
        if not tensors[index].requires_grad:
            which = f"output {index}" if len(tensors) > 1 else "output"
            names = ", ".join(gradient["name"] for gradient in plan["gradients"][:8])
            raise Rejection("wrong", f"Its {which} is cut off from autograd, so {names} cannot learn. {_HOW}")
        outputs.append(tensors[index])
    return output, _backward(outputs, sources, incoming)


def _forward(
    forward: Callable[..., Any],
    args: list[Any],
    kwargs: Json,
    gradients: list[Json],
    parameter: Callable[[str], torch.Tensor],
) -> tuple[Any, list[torch.Tensor]]:
    """The output, and the tensor that each gradient is taken for."""
    leaves, structure = tree_flatten((args, kwargs))
    sources = []
    for gradient in gradients:
        if gradient["of"] == "input":
            leaves[gradient["leaf"]] = leaves[gradient["leaf"]].detach().requires_grad_()
            sources.append(leaves[gradient["leaf"]])
        else:
            sources.append(parameter(gradient["path"][0]))
    args, kwargs = tree_unflatten(leaves, structure)
    with torch.enable_grad():
        return canonical(forward(*args, **kwargs)), sources


def _backward(
    outputs: list[torch.Tensor], sources: list[torch.Tensor], incoming: list[torch.Tensor]
) -> list[torch.Tensor | None]:
    # Autograd would run a GPU's work on a thread of its own. On this one, the guards, the timer and the
    # GPU lock see the backward pass just as they see the forward pass.
    with torch.enable_grad(), torch.autograd.set_multithreading_enabled(False):
        # Given tensors, `grad` would suspend the modes that stand in for a GPU. Given edges, it does not.
        ends, starts = (list(map(get_gradient_edge, tensors)) for tensors in (outputs, sources))
        return list(torch.autograd.grad(ends, starts, incoming, allow_unused=True))


def _owned(model: nn.Module, name: str) -> torch.Tensor:
    found = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), model)  # type: ignore[arg-type, return-value]
    if not isinstance(found, torch.Tensor) or not found.requires_grad:
        raise Rejection(
            "wrong",
            f"It has no trainable parameter named {name}, so that gradient is missing. Keep the reference's "
            "parameters under their names.",
        )
    return found


def _input_gradients(task: Task, model: nn.Module, args: list[Any], kwargs: Json) -> list[Json]:
    """Those of every floating input, unless the task marks some with `requires_grad`."""
    marked = task.marked_leaves()
    positional = [
        parameter.name
        for parameter in inspect.signature(model.forward).parameters.values()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    ]
    names: dict[Any, str] = {index: f"input {index}" for index in range(len(args))} | dict(
        enumerate(positional)
    )
    return [
        {
            "name": names.get(path[0], path[0]) + "".join(f"[{key!r}]" for key in path[1:]),
            "of": "input",
            "path": path,
            "leaf": index,
        }
        for index, (path, leaf) in enumerate(leaf_paths(args, kwargs))
        if isinstance(leaf, torch.Tensor) and leaf.is_floating_point() and (index in marked or not marked)
    ]
