"""Times one call on the GPU. Baselines and candidates all go through this."""

import contextlib
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .head_start import common_ms
from .protocol import Json
from .sharing import driver


class Lap(NamedTuple):
    gpu_ms: float
    host_ms: float
    result: Any


class Stopwatch:
    def __init__(self, backward: bool = False) -> None:
        card: Any = torch.cuda.get_device_properties(0)
        self.head_start_ms, self._cycles_per_ms = common_ms(backward), card.clock_rate
        self.flush = torch.empty(4 * card.L2_cache_size, dtype=torch.uint8, device="cuda")
        self._start, self._end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self._stream = torch.cuda.current_stream()

    def time(self, call: Callable[[], Any], grace_ms: float = 0.0) -> Lap:
        """The whole device is idle again on return."""
        with contextlib.suppress(RuntimeError):  # Cards before Ampere have no persisting cache.
            driver("cuCtxResetPersistingL2Cache")
        torch.cuda._sleep(int((self.head_start_ms + grace_ms) * self._cycles_per_ms))
        self.flush.zero_()
        self._start.record(self._stream)
        called = time.perf_counter()
        result = call()
        host_ms = 1000 * (time.perf_counter() - called)
        self._end.record(self._stream)
        torch.cuda.synchronize()
        return Lap(self._start.elapsed_time(self._end), host_ms, result)

    def burst(self, call: Callable[[], Any], calls: int, grace_ms: float = 0.0) -> Json:
        """Timed calls back to back: their mean time, and what launching takes in such a loop."""
        laps = [self.time(call, grace_ms)[:2] for _ in range(calls)]
        gpu_ms, host_ms = zip(*laps, strict=True)
        return {"ms": statistics.fmean(gpu_ms), "host_ms": statistics.median_low(host_ms)}
