"""This machine's NVIDIA GPUs, through NVML."""

import functools
import importlib
import os
from collections.abc import Callable
from typing import Any

_THROTTLES = {0x4: "power cap", 0x8: "hardware slowdown", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}


def visible() -> list[str]:
    """For each GPU that may be used, the value of CUDA_VISIBLE_DEVICES that leaves only it."""
    nvml = _nvml()
    if nvml is None:
        return []
    count = _ask(nvml.nvmlDeviceGetCount) or 0
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is None:
        # By UUID, as CUDA and nvidia-smi number unlike cards differently.
        handles = (_ask(nvml.nvmlDeviceGetHandleByIndex, index) for index in range(count))
        return [uuid for handle in handles if handle and (uuid := _ask(nvml.nvmlDeviceGetUUID, handle))]
    found: list[str] = []
    for entry in map(str.strip, listed.split(",")):
        is_valid = int(entry) < count if entry.isdecimal() else entry.startswith(("GPU-", "MIG-"))
        if not is_valid or entry in found:
            break  # CUDA too ignores all that follows a bad entry.
        found.append(entry)
    return found


def reading(device: str | None) -> dict[str, Any] | None:
    """The fields of `core.hardware.GpuState`, for one of `visible()` or else the first."""
    device = device or next(iter(visible()), None)
    nvml = _nvml()
    if device is None or nvml is None:
        return None
    if device.isdecimal():
        handle = _ask(nvml.nvmlDeviceGetHandleByIndex, int(device))
    else:
        handle = _ask(nvml.nvmlDeviceGetHandleByUUID, device)
    if handle is None:
        return None
    reasons = _ask(nvml.nvmlDeviceGetCurrentClocksThrottleReasons, handle) or 0
    milliwatts = _ask(nvml.nvmlDeviceGetPowerUsage, handle)
    return {
        "utilisation_pct": getattr(_ask(nvml.nvmlDeviceGetUtilizationRates, handle), "gpu", None),
        "memory_used_bytes": getattr(_ask(nvml.nvmlDeviceGetMemoryInfo, handle), "used", None),
        "clock_mhz": _ask(nvml.nvmlDeviceGetClockInfo, handle, nvml.NVML_CLOCK_SM),
        "temperature_c": _ask(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU),
        "power_w": None if milliwatts is None else milliwatts / 1000,
        "throttling": sorted({name for bit, name in _THROTTLES.items() if reasons & bit}),
    }


def _ask(query: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return query(*arguments)
    except _nvml().NVMLError:
        return None


@functools.cache
def _nvml() -> Any:
    """None without a driver."""
    nvml = importlib.import_module("pynvml")
    try:
        nvml.nvmlInit()
    except nvml.NVMLError:
        return None
    return nvml
