"""Counts what each library call of a forward pass moves and computes."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from .protocol import Json
from .tasks import tensors_in

_HALVES = {torch.bfloat16: "bf16", torch.float16: "fp16"}


def distinct_bytes(tensor: torch.Tensor) -> int:
    """Broadcast dimensions count once."""
    count = tensor.element_size()
    for size, stride in zip(tensor.shape, tensor.stride(), strict=True):
        count *= size if stride else min(size, 1)
    return count


def is_allocation(func: Any) -> bool:
    return "empty" in func._schema.name


def is_view(func: Any) -> bool:
    return bool(func.is_view) or func._schema.name in ("aten::_unsafe_view", "aten::lift_fresh")


def is_custom(func: Any) -> bool:
    return func.namespace not in ("aten", "prims")


def look_inside(mode: TorchDispatchMode, func: Any, device_type: str, args: Any, kwargs: Any) -> Any:
    """Runs a custom operator's body under `mode`: it may hold a kernel, or only more library calls."""
    key = torch._C.DispatchKey.CUDA if device_type == "cuda" else torch._C.DispatchKey.CPU
    with mode:
        return func.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)


class CostCounter(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.calls: list[Json] = []
        self.largest_tensor = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        tensors = tensors_in((args, kwargs, result))
        if tensors and func.namespace == "aten" and not is_view(func) and not is_allocation(func):
            count = flop_registry.get(func.overloadpacket)
            name = func._schema.name.removeprefix("aten::")
            self.calls.append(
                {
                    "name": name,
                    "bytes": sum(map(distinct_bytes, tensors)),
                    "flops": int(count(*args, **kwargs, out_val=result)) if count else 0,
                    "arithmetic": _arithmetic(name, tensors[0].dtype),
                }
            )
            self.largest_tensor = max([self.largest_tensor, *(t.numel() for t in tensors_in(result))])
        return result


def _arithmetic(operator: str, dtype: torch.dtype) -> str:
    library = torch.backends.cudnn if "conv" in operator else torch.backends.cuda.matmul
    return _HALVES.get(dtype) or ("tf32" if library.allow_tf32 else "fp32")
