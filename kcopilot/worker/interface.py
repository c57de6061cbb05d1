"""Describes how a task's model is called, in the detail that an export needs: `export.interface`."""

import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any

import torch
from torch.nn.modules.batchnorm import _NormBase
from torch.utils._pytree import tree_leaves

from .describe import META, Outline, quick_recurrence
from .graph import dtype_name, module_state
from .protocol import Json
from .tasks import blaming_the_task, tensors_in
from .workloads import Workload


def interface(workloads: list[Workload]) -> Json:
    first = workloads[0].sketch
    calls = [_call(workload.sketch) for workload in workloads]
    writes_in_place = True in [call.pop("writes_in_place") for call in calls]
    stores = sorted({name for call in calls for name in call.pop("stores")})
    # One that the reference gives no gradient counts too: the kernels owe it none.
    trained = [name for name, weight in first.model.named_parameters() if weight.requires_grad]
    return {
        "parameters": [
            {
                "name": parameter.name,
                "by_keyword_only": parameter.kind is parameter.KEYWORD_ONLY,
                "default": None if parameter.default is parameter.empty else _tree(parameter.default),
            }
            for parameter in inspect.signature(first.model.forward).parameters.values()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ],
        "init_inputs": [_tree(value) for value in first.task.init_inputs()],
        "calls": calls,
        "has_weights": any(True for _ in first.model.parameters()),
        "trained": trained if first.task.spec.plan else [],
        "stores": stores,
        "writes_in_place": writes_in_place,
        "traceable": not writes_in_place and all(w.sketch.task.device == META for w in workloads),
    }


def _call(sketch: Outline) -> Json:
    task = sketch.task
    args, kwargs = task.arguments(task.inputs(0))
    leaves = tree_leaves((args, kwargs))
    marked = task.marked_leaves() or range(len(leaves))
    trained = [t for t in tensors_in([leaves[n] for n in marked]) if task.spec.plan and t.is_floating_point()]
    # The statistics of a norm are the export's concern in another way.
    state = [t for name, t in module_state(sketch.model).items() if not _is_statistic(name)]
    watched = tensors_in(leaves) + state
    versions = [tensor._version for tensor in watched]
    before = _held(sketch.model)
    with blaming_the_task("Model.forward ran"), task.placing(), quick_recurrence():
        result = sketch.model(*args, **kwargs)
    return {
        "args": [_tree(value, trained) for value in args],
        "kwargs": {name: _tree(value, trained) for name, value in kwargs.items()},
        "result": _tree(result),
        "writes_in_place": versions != [tensor._version for tensor in watched],
        "stores": [name for name, now in _held(sketch.model).items() if _changed(before.get(name), now)],
    }


def _held(model: torch.nn.Module) -> dict[str, list[tuple[Any, int]]]:
    """What is in each attribute and buffer, with the version of each tensor."""
    internal = vars(torch.nn.Module())
    return {
        f"{path}.{name}".lstrip("."): [(leaf, getattr(leaf, "_version", 0)) for leaf in tree_leaves(value)]
        for path, part in model.named_modules()
        for name, value in (vars(part) | part._buffers).items()
        if name not in internal and not _is_stock_state(part, name)
    }


def _is_stock_state(part: torch.nn.Module, name: str) -> bool:
    is_norm = isinstance(part, _NormBase) and _is_statistic(name)
    return is_norm or (isinstance(part, torch.nn.RNNBase) and name.startswith("_flat_weight"))


def _changed(before: list[tuple[Any, int]] | None, now: list[tuple[Any, int]]) -> bool:
    if before is None or len(before) != len(now):
        return True
    return any(
        old_version != version or not (old is new or (type(old) in (int, float, str) and old == new))
        for (old, old_version), (new, version) in zip(before, now, strict=True)
    )


def _is_statistic(name: str) -> bool:
    return name.rpartition(".")[2] in ("running_mean", "running_var", "num_batches_tracked")


def _tree(value: Any, trained: list[Any] | None = None) -> Json:
    kind = type(value)
    if isinstance(value, torch.Tensor):
        return {
            "kind": "tensor",
            "dtype": dtype_name(value.dtype),
            "shape": list(value.shape),
            "strides": None if value.is_contiguous() else list(value.stride()),
            "trained": any(value is tensor for tensor in trained or []),
        }
    if value is None or kind in (bool, int, float, str):
        return {"kind": "plain", "value": value}
    if isinstance(value, torch.dtype):
        return {"kind": "dtype", "dtype": dtype_name(value)}
    if kind in (tuple, list, torch.Size):
        return {
            "kind": "list" if kind is list else "tuple",
            "items": [_tree(item, trained) for item in value],
        }
    origin = [kind.__module__, kind.__qualname__]
    if isinstance(value, tuple):
        name = "namedtuple" if hasattr(value, "_fields") else "struct"
        return {"kind": name, "origin": origin, "items": [_tree(item, trained) for item in value]}
    fields = value if isinstance(value, Mapping) else vars(value) if dataclasses.is_dataclass(value) else None
    if fields is None or not all(type(key) in (str, int) for key in fields):
        return {"kind": "other", "origin": origin}
    return {
        "kind": "dict" if kind is dict else "record",
        "origin": origin,
        "keys": list(fields),
        "items": [_tree(item, trained) for item in fields.values()],
    }
