"""Times one call on the GPU. Baselines and candidates all go through this."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .sharing import driver

# Half a millisecond in which the CPU runs ahead, as it does inside a model. Without it, a short kernel's time
# is mostly the jitter of Python waking up.
HEAD_START_CYCLES = 1_000_000


class Lap(NamedTuple):
    gpu_ms: float
    host_ms: float
    result: Any


class Stopwatch:
    def __init__(self, backward: bool = False) -> None:
        # Two passes take the CPU about three times as long to launch as one.
        self._head_start = HEAD_START_CYCLES * (3 if backward else 1)
        self.flush = torch.empty(
            4 * torch.cuda.get_device_properties(0).L2_cache_size, dtype=torch.uint8, device="cuda"
        )
        self._start, self._end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self._stream = torch.cuda.current_stream()

    def time(self, call: Callable[[], Any]) -> Lap:
        """The whole device is idle again on return."""
        with contextlib.suppress(RuntimeError):  # Cards before Ampere have no persisting cache.
            driver("cuCtxResetPersistingL2Cache")
        torch.cuda._sleep(self._head_start)
        self.flush.zero_()
        self._start.record(self._stream)
        called = time.perf_counter()
        result = call()
        host_ms = 1000 * (time.perf_counter() - called)
        self._end.record(self._stream)
        torch.cuda.synchronize()
        return Lap(self._start.elapsed_time(self._end), host_ms, result)
