"""Lets source that was written for a GPU run unchanged where there is none."""

import contextlib
import sys
import types
from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch.overrides import TorchFunctionMode

from .faults import NeedsGpu
from .protocol import CANDIDATE_FILE, TASK_FILE, Json

_CUDA = torch.device("cuda", 0)
_PROPERTIES = {"is_cuda": True, "is_cpu": False, "device": _CUDA}


def _called_by_user_code() -> bool:
    """PyTorch's own code must go on seeing the truth."""
    frame: types.FrameType | None = sys._getframe(2)
    while frame is not None and frame.f_code.co_name == "__torch_function__":
        frame = frame.f_back
    return frame is not None and frame.f_code.co_filename.endswith((CANDIDATE_FILE, TASK_FILE))


class CudaAs(TorchFunctionMode):
    """Whatever asks for CUDA gets `device`, and is told that it got CUDA."""

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self._device = device

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(getattr(func, "__self__", None), "__name__", None)
        if name in _PROPERTIES and func.__name__ == "__get__" and _called_by_user_code():
            return _PROPERTIES[name]
        if func is torch.Tensor.cuda:
            return args[0].to(self._device)
        if func is torch.device:
            return func(*args, **(kwargs or {}))
        return func(
            *map(self._redirect, args), **{key: self._redirect(item) for key, item in (kwargs or {}).items()}
        )

    def _redirect(self, value: Any) -> Any:
        wants_cuda = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda"
        return self._device if wants_cuda else value


def pretend_cuda_api(gpu: Json) -> None:
    capability = divmod(int(gpu["arch"]), 10) if gpu["backend"] == "cuda" else (9, 4)
    properties = types.SimpleNamespace(
        name=gpu["name"],
        major=capability[0],
        minor=capability[1],
        multi_processor_count=gpu["processors"],
        max_threads_per_multi_processor=gpu["threads_per_processor"],
        total_memory=gpu["memory_bytes"],
        L2_cache_size=gpu["l2_bytes"],
        warp_size=gpu["warp_size"],
    )
    answers: dict[str, Any] = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "set_device": None,
        "synchronize": None,
        "device": contextlib.nullcontext(),
        "get_device_name": gpu["name"],
        "get_device_capability": capability,
        "get_device_properties": properties,
    }
    for name, answer in answers.items():
        _answer_user_code(name, lambda answer=answer: answer)  # type: ignore[misc]
    for name in (
        "CUDAGraph",
        "Event",
        "Stream",
        "current_stream",
        "graph",
        "graph_pool_handle",
        "make_graphed_callables",
    ):
        _answer_user_code(name, lambda name=name: _needs_gpu(f"it uses torch.cuda.{name}"))  # type: ignore[misc]


def _answer_user_code(name: str, answer: Callable[[], Any]) -> None:
    original = getattr(torch.cuda, name)

    def replacement(*args: Any, **kwargs: Any) -> Any:
        return answer() if _called_by_user_code() else original(*args, **kwargs)

    def construct(_: type, *args: Any, **kwargs: Any) -> Any:
        return answer() if _called_by_user_code() else original(*args, **kwargs)

    # A class stays a class, since annotations and isinstance name it.
    is_class = isinstance(original, type)
    setattr(torch.cuda, name, type(name, (original,), {"__new__": construct}) if is_class else replacement)


def _needs_gpu(reason: str) -> NoReturn:
    raise NeedsGpu(reason)
