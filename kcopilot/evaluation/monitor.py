"""The live state of the local GPU, read through NVML without starting CUDA."""

import functools
import os
from collections.abc import Callable
from typing import Any

import pynvml

from kcopilot.core.hardware import GpuState

_THROTTLES = {0x4: "power cap", 0x8: "hardware slowdown", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}


def read_gpu_state() -> GpuState | None:
    """None when there is no NVIDIA GPU."""
    handle = _first_visible_gpu()
    if handle is None:
        return None

    def read(query: Callable[..., Any], *arguments: int) -> Any:
        try:
            return query(handle, *arguments)
        except pynvml.NVMLError:
            return None

    reasons = read(pynvml.nvmlDeviceGetCurrentClocksThrottleReasons) or 0
    milliwatts = read(pynvml.nvmlDeviceGetPowerUsage)
    return GpuState(
        utilisation_pct=getattr(read(pynvml.nvmlDeviceGetUtilizationRates), "gpu", None),
        memory_used_bytes=getattr(read(pynvml.nvmlDeviceGetMemoryInfo), "used", None),
        clock_mhz=read(pynvml.nvmlDeviceGetClockInfo, pynvml.NVML_CLOCK_SM),
        temperature_c=read(pynvml.nvmlDeviceGetTemperature, pynvml.NVML_TEMPERATURE_GPU),
        power_w=None if milliwatts is None else milliwatts / 1000,
        throttling=sorted({name for bit, name in _THROTTLES.items() if reasons & bit}),
    )


@functools.cache
def _first_visible_gpu() -> Any:
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0].strip()
    try:
        pynvml.nvmlInit()
        if first.isdigit():
            return pynvml.nvmlDeviceGetHandleByIndex(int(first))
        return pynvml.nvmlDeviceGetHandleByUUID(first)
    except pynvml.NVMLError:
        return None
