"""Tells whether a candidate's own kernels shape its outputs, by following values and never reading source.

A value is *library-made* if it existed before the call, or a library call computed it from library-made
values. Anything else was written behind PyTorch's back, by a kernel in whatever language. Values are known
by fingerprint, so a kernel that only copies a library's answer contributes nothing.
"""

import gc
from typing import Any, TypeVar

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from .costs import is_allocation, is_custom, is_view, look_inside
from .tasks import tensors_in

T = TypeVar("T")


def live(kind: type[T]) -> list[T]:
    """The objects made since this process was forked; the nursery froze all that came before."""
    return [item for item in gc.get_objects() if issubclass(type(item), kind)]


def capturing() -> bool:
    return torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()


@_disable_current_modes()
def fingerprint(tensor: torch.Tensor) -> int:
    """Of the whole storage: a sum that sees any change, and samples that see a change of order."""
    data = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
    if data.data_ptr() % 8:
        data = data.clone()
    whole_words = data.numel() // 8 * 8
    words = data[:whole_words].view(torch.int64)
    parts = [words.sum().reshape(1), words[:: words.numel() // 251 + 1], data[whole_words:].long()]
    return hash((data.numel(), *torch.cat(parts).tolist()))


class Provenance(TorchDispatchMode):
    def __init__(self, device: torch.device, ignored: list[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._device = device
        before = {
            tensor.untyped_storage().data_ptr(): tensor for tensor in live(torch.Tensor) if _is_plain(tensor)
        }
        for tensor in ignored:
            before.pop(tensor.untyped_storage().data_ptr(), None)
        self._library_made = {fingerprint(tensor) for tensor in before.values()}

    def made_by_libraries(self, structure: Any) -> bool:
        if self._device.type == "cuda":
            torch.cuda.synchronize()
        tensors = [tensor for tensor in tensors_in(structure) if tensor.device.type == self._device.type]
        return all(fingerprint(tensor) in self._library_made for tensor in tensors if _is_plain(tensor))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if is_custom(func) and tensors_in((args, kwargs)):
            return look_inside(self, func, self._device.type, args, kwargs)
        if capturing() or (is_view(func) and func._schema.name != "aten::lift_fresh"):
            return func(*args, **kwargs)
        takes_only_shapes = is_allocation(func) or func._schema.name.endswith("_like")
        from_libraries = takes_only_shapes or self.made_by_libraries((args, kwargs)) or func.is_view
        result = func(*args, **kwargs)
        if from_libraries:
            self._library_made.update(
                fingerprint(tensor) for tensor in tensors_in(result) if _is_plain(tensor)
            )
        return result


def _is_plain(tensor: torch.Tensor) -> bool:
    ordinary = type(tensor) in (torch.Tensor, torch.nn.Parameter)
    return (
        ordinary and tensor.layout == torch.strided and not tensor.is_meta and torch._C._has_storage(tensor)
    )
