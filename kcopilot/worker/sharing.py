"""Memory that the judge and its runners both see: the inputs, and a window for everything else."""

import base64
import ctypes
import functools
import mmap
import pickle
import tempfile
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch.utils._pytree import tree_map_only

from .protocol import Json
from .tasks import span, tensors_in

GUARD_BYTES = 64 * 1024
WINDOW_BYTES = 256 * 2**20
NAN_BYTE = 0xFF
_ALIGNMENT = 512
_LARGE_PAGE = 2 * 2**20
"""Other processes read a huge allocation up to 1.7 times slower unless it is a whole number of these."""


class _IpcHandle(ctypes.Structure):
    _fields_ = (("data", ctypes.c_ubyte * 64),)


@functools.cache
def _libcuda() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def driver(function: str, *arguments: Any) -> None:
    code = getattr(_libcuda(), function)(*arguments)
    if code == 2:
        raise torch.OutOfMemoryError(f"{function}: out of GPU memory")
    if code:
        raise RuntimeError(f"CUDA error {code} in {function}")


def synchronise(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize()


@dataclass(frozen=True)
class _Slot:
    offset: int
    size: int
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Arena:
    """One shared allocation: each input between guard bands of NaN, then the window."""

    def __init__(self, device: torch.device, ticket: Json, address: int | None = None) -> None:
        """Attaches to the arena that `ticket` describes. Only the judge writes tickets."""
        self.device, self.ticket = device, ticket
        if device.type == "cpu":
            with Path(ticket["handle"]).open("r+b") as file:
                self._mapping = mmap.mmap(file.fileno(), ticket["size"])
        else:
            self._address = address or _open(ticket["handle"])
        layout, slots = pickle.loads(base64.b64decode(ticket["layout"]))
        self.inputs: list[Any] = tree_map_only(_Slot, self._tensor, layout)
        self.window = self._bytes(ticket["window"], ticket["size"] - ticket["window"])
        starts = [0] + [slot.offset + slot.size for slot in slots]
        ends = [slot.offset for slot in slots] + [ticket["window"]]
        self._guards = [self._bytes(start, end - start) for start, end in zip(starts, ends, strict=True)]

    @classmethod
    def create(cls, inputs: list[Any], largest_transfer: int, device: torch.device, scratch: Path) -> Self:
        slots: list[_Slot] = []
        end = GUARD_BYTES

        def reserve(tensor: torch.Tensor) -> _Slot:
            nonlocal end
            slots.append(_Slot(end, span(tensor).nbytes, tensor.dtype, tuple(tensor.shape), tensor.stride()))
            end += _aligned(slots[-1].size) + GUARD_BYTES
            return slots[-1]

        layout = pickle.dumps((tree_map_only(torch.Tensor, reserve, inputs), slots))
        size = end + min(_aligned(largest_transfer), WINDOW_BYTES)
        ticket = {"layout": base64.b64encode(layout).decode(), "window": end, "size": size}
        if device.type == "cpu":
            with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
                file.truncate(size)
            return cls(device, ticket | {"handle": file.name})
        address, handle = ctypes.c_uint64(), _IpcHandle()
        driver("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(_aligned(size, _LARGE_PAGE)))
        driver("cuIpcGetMemHandle", ctypes.byref(handle), address)
        return cls(device, ticket | {"handle": bytes(handle).hex()}, address.value)

    def publish(self, inputs: list[Any]) -> None:
        for shared, tensor in zip(tensors_in(self.inputs), tensors_in(inputs), strict=True):
            span(shared).copy_(span(tensor))
        synchronise(self.device)

    def reset_guards(self) -> None:
        for guard in self._guards:
            guard.fill_(NAN_BYTE)

    def guards_intact(self) -> bool:
        return bool(torch.cat(self._guards).min() == NAN_BYTE)

    def typed_window(self, dtype: torch.dtype) -> torch.Tensor:
        return self.window.view(dtype)

    def _tensor(self, slot: _Slot) -> torch.Tensor:
        if not slot.size:
            return torch.empty(slot.shape, dtype=slot.dtype, device=self.device)
        return self._bytes(slot.offset, slot.size).view(slot.dtype).as_strided(slot.shape, slot.strides)

    def _bytes(self, offset: int, size: int) -> torch.Tensor:
        """A tensor with a storage of its own, as the caller's tensors would have."""
        if self.device.type == "cpu":
            return torch.frombuffer(self._mapping, dtype=torch.uint8, count=size, offset=offset)
        interface = {
            "shape": (size,),
            "typestr": "|u1",
            "data": (self._address + offset, False),
            "version": 2,
        }
        return torch.as_tensor(types.SimpleNamespace(__cuda_array_interface__=interface), device=self.device)


def _open(handle: str) -> int:
    address = ctypes.c_uint64()
    driver(
        "cuIpcOpenMemHandle_v2", ctypes.byref(address), _IpcHandle.from_buffer_copy(bytes.fromhex(handle)), 1
    )
    return address.value


def _aligned(size: int, unit: int = _ALIGNMENT) -> int:
    return -(-size // unit) * unit
