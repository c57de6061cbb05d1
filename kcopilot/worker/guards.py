"""Surrounds a candidate's tensors with guard bands, and fills its uninitialised ones with NaN."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .costs import is_allocation
from .protocol import Rejection
from .provenance import capturing
from .sharing import GUARD_BYTES, NAN_BYTE
from .tasks import span

# Not NAN_BYTE: a kernel that copies past the end of an input would leave that unchanged.
_GUARD_BYTE = 0xFE
_LARGEST_MOVED = 256 * 2**20
_MOST_HELD = 512 * 2**20


class Guards(TorchDispatchMode):
    def __init__(self, device: torch.device) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._device = device
        self._blocks: list[tuple[torch.Tensor, torch.UntypedStorage, list[int]]] = []
        self._breach: str | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        fresh = func.namespace == "aten" and all(value.alias_info is None for value in func._schema.returns)
        if (
            not (fresh and self._guardable(result))
            or func._schema.name == "aten::_unsafe_view"
            or capturing()
        ):
            return result
        size, layout = span(result).nbytes, (result.dtype, result.shape, result.stride())
        if is_allocation(func):
            del result
            return self._allocate(size, *layout)
        if size > _LARGEST_MOVED:
            return result
        moved = self._allocate(size, *layout)
        span(moved).copy_(span(result))
        return moved

    def verify(self) -> None:
        for block, _, shape in self._blocks:
            self._inspect(block, shape)
        self._blocks.clear()
        if self._breach:
            raise Rejection(
                "wrong", f"A kernel wrote {self._breach}. Mask the store, or check the grid's size."
            )

    def _guardable(self, result: Any) -> bool:
        dense = type(result) is torch.Tensor and result.layout == torch.strided
        return dense and result.device.type == self._device.type and result.numel() > 0

    def _allocate(
        self, size: int, dtype: torch.dtype, shape: torch.Size, strides: tuple[int, ...]
    ) -> torch.Tensor:
        if sum(block.numel() for block, _, _ in self._blocks) > _MOST_HELD:
            self._release_unused()
        block = torch.full((size + 2 * GUARD_BYTES,), NAN_BYTE, dtype=torch.uint8, device=self._device)
        block[:GUARD_BYTES] = block[-GUARD_BYTES:] = _GUARD_BYTE
        storage = block.untyped_storage()[GUARD_BYTES : GUARD_BYTES + size]
        self._blocks.append((block, storage, list(shape)))
        return torch.empty(0, dtype=dtype, device=self._device).set_(storage, 0, shape, strides)

    def _release_unused(self) -> None:
        """Holding every intermediate until the end would need more memory than the candidate does."""
        kept = []
        for block, storage, shape in self._blocks:
            if torch._C._storage_Use_Count(storage._cdata) > 1:
                kept.append((block, storage, shape))
            else:
                self._inspect(block, shape)
        self._blocks = kept

    def _inspect(self, block: torch.Tensor, shape: list[int]) -> None:
        for side, band in (("before the start", block[:GUARD_BYTES]), ("past the end", block[-GUARD_BYTES:])):
            if changed := int((band != _GUARD_BYTE).sum()):
                self._breach = f"{changed:,} bytes {side} of a tensor of shape {shape}"
