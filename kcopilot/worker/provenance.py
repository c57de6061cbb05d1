"""Tells whether a candidate's own kernels shape its outputs, by following values and never reading source.

A value is *library-made* if it existed before the call, or a library call computed it from library-made
values. Anything else was written behind PyTorch's back, by a kernel in whatever language. Values are known
by fingerprint, so a kernel that only copies a library's answer contributes nothing.
"""

import gc
import math
from typing import Any, TypeVar

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from .costs import is_allocation, is_custom, is_view, look_inside
from .tasks import span, tensors_in

T = TypeVar("T")

_ROUNDING = 1e-5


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
    def __init__(self, device: torch.device, output_sizes: set[int], ignored: list[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._device, self._output_sizes = device, output_sizes
        self._library_answers: list[_Likeness] = []
        before = {
            tensor.untyped_storage().data_ptr(): tensor for tensor in live(torch.Tensor) if _is_plain(tensor)
        }
        for tensor in ignored:
            before.pop(tensor.untyped_storage().data_ptr(), None)
        self._library_made = {fingerprint(tensor) for tensor in before.values()}

    def libraries_had(self, outputs: list[torch.Tensor]) -> bool:
        """Whether library calls alone gave each output, up to rounding: redoing a part of it is no help."""
        return all(
            self._made_by_libraries(output) or any(map(_Likeness(output).matches, self._library_answers))
            for output in outputs
        )

    def _made_by_libraries(self, structure: Any) -> bool:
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
        from_libraries = takes_only_shapes or self._made_by_libraries((args, kwargs)) or func.is_view
        result = func(*args, **kwargs)
        for tensor in filter(_is_plain, tensors_in(result) if from_libraries else []):
            self._library_made.add(fingerprint(tensor))
            if tensor.numel() in self._output_sizes and tensor.is_floating_point() and not takes_only_shapes:
                self._library_answers.append(_Likeness(tensor))
        return result


class _Likeness:
    """Enough of a tensor to tell whether another holds the same values but for rounding."""

    @_disable_current_modes()
    def __init__(self, tensor: torch.Tensor) -> None:
        flat = span(tensor)
        self._layout = (tensor.dtype, flat.numel())
        self._sum = self._squares = 0.0
        for part in flat.split(2**24):
            wide = part.real.double()
            self._sum += float(wide.sum())
            self._squares += float(wide.dot(wide))
        self._samples = flat[:: flat.numel() // 251 + 1].real.double().cpu()

    def matches(self, other: "_Likeness") -> bool:
        rms = math.sqrt(self._squares / max(self._layout[1], 1))
        return (
            self._layout == other._layout
            and math.isclose(self._sum, other._sum, abs_tol=_ROUNDING * math.sqrt(self._squares))
            and math.isclose(self._squares, other._squares, rel_tol=_ROUNDING)
            and torch.allclose(self._samples, other._samples, rtol=_ROUNDING, atol=_ROUNDING * rms)
        )


def _is_plain(tensor: torch.Tensor) -> bool:
    ordinary = type(tensor) in (torch.Tensor, torch.nn.Parameter)
    return (
        ordinary and tensor.layout == torch.strided and not tensor.is_meta and torch._C._has_storage(tensor)
    )
