"""The card's limits, and whatever about its live state would spoil a measurement."""

import contextlib
import os
from typing import Any

import torch

from .locking import enrolled
from .nursery import parent_of
from .protocol import Json

_THROTTLES = {
    0x4: "its power cap",
    0x8: "a hardware slowdown",
    0x20: "heat",
    0x40: "heat",
    0x80: "a power brake",
}


class Card:
    """NVML is optional: without it the limits come from CUDA alone and nothing is warned about."""

    def __init__(self) -> None:
        self._properties: Any = torch.cuda.get_device_properties(0)
        self.uuid = str(self._properties.uuid)
        self._nvml: Any = None
        with contextlib.suppress(Exception):
            import pynvml

            pynvml.nvmlInit()
            self._handle = pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{self.uuid}")
            self._nvml = pynvml

    def limits(self) -> Json:
        """The fields of `core.hardware.Gpu`, but for its arithmetic peaks."""
        cuda = self._properties
        clock_mhz = self._read("GetMaxClockInfo", 1) or cuda.clock_rate / 1000
        memory_mhz = self._read("GetMaxClockInfo", 2) or cuda.memory_clock_rate / 1000
        bus_bits = self._read("GetMemoryBusWidth") or cuda.memory_bus_width
        return {
            "name": self._read("GetName") or cuda.name,
            "backend": "cuda",
            "arch": f"{cuda.major}{cuda.minor}",
            "processors": cuda.multi_processor_count,
            "memory_bytes": cuda.total_memory,
            "l2_bytes": cuda.L2_cache_size,
            "shared_per_block": cuda.shared_memory_per_block_optin,
            "shared_per_processor": cuda.shared_memory_per_multiprocessor,
            "threads_per_processor": cuda.max_threads_per_multi_processor,
            "registers_per_processor": 65536,  # On every card that Triton supports.
            "warp_size": cuda.warp_size,
            "clock_ghz": clock_mhz / 1000,
            "bandwidth_gbs": 2 * memory_mhz * bus_bits / 8 / 1000 or None,
        }

    def disturbances(self) -> set[str]:
        found = set()
        reasons = self._read("GetCurrentClocksThrottleReasons") or 0
        if causes := sorted({cause for bit, cause in _THROTTLES.items() if reasons & bit}):
            found.add(
                f"The GPU was throttled by {' and '.join(causes)} while timing; absolute times may be high."
            )
        pids = [process.pid for process in self._read("GetComputeRunningProcesses") or []]
        if has_strangers(pids, enrolled(self.uuid)):
            found.add(
                "Another process was on the GPU while timing; if it was busy, the times are unreliable."
            )
        return found

    def _read(self, query: str, *arguments: int) -> Any:
        if self._nvml is None:
            return None
        try:
            return getattr(self._nvml, f"nvmlDevice{query}")(self._handle, *arguments)
        except self._nvml.NVMLError:
            return None


def has_strangers(on_the_gpu: list[int], waiting: set[int]) -> bool:
    """`waiting` are kcopilot's own processes, of any session, which do nothing during a timing."""
    if os.getpid() in on_the_gpu:
        return any(map(is_stranger, set(on_the_gpu) - waiting))
    # In a container NVML reports the host's process numbers, so they can only be counted.
    return len(on_the_gpu) > len(waiting)


def is_stranger(pid: int) -> bool:
    """Whether it is alive, and neither this process nor one of its descendants."""
    ancestor = pid if parent_of(pid) is not None else os.getpid()
    while ancestor not in (0, os.getpid()):
        ancestor = parent_of(ancestor) or 0
    return ancestor == 0
