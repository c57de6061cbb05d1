"""Run as a worker, it takes the GPU's path on the CPU: the same judge, runners, baseline, locks and messages.

Only what needs a card is replaced. Kernels go to the interpreter, and torch.compile stops short of Inductor.
"""

import contextlib
import functools
import gc
import os
import time
import types
from collections import Counter

import torch

from kcopilot.core.hardware import TARGETS
from kcopilot.worker import (
    baseline,
    bench,
    clock,
    gpu_judge,
    race,
    runner,
    server,
    service,
    stopwatch,
    streams,
)
from kcopilot.worker.provenance import live
from kcopilot.worker.triton_private.interpreter import Interpreter

GPU = TARGETS["H100"].model_dump()


class Card:
    uuid = os.environ.get("CUDA_STAND_IN")

    def limits(self):
        return GPU

    def disturbances(self):
        return set()


class Event:
    def __init__(self, enable_timing):
        self.at = 0.0

    def record(self, stream):
        self.at = time.perf_counter()

    def elapsed_time(self, end):
        return 1000 * (end.at - self.at)


class TorchOnTheCpu:
    cuda = types.SimpleNamespace(
        CUDAGraph=torch.cuda.CUDAGraph,
        Event=Event,
        Stream=torch.cuda.Stream,
        stream=contextlib.nullcontext,
        get_device_properties=lambda _: types.SimpleNamespace(
            L2_cache_size=64, clock_rate=10**6, total_memory=2**36
        ),
        mem_get_info=lambda: (2**36, 2**36),
        **dict.fromkeys(("init", "synchronize", "empty_cache", "_sleep", "current_stream"), lambda *_: None),
        is_current_stream_capturing=lambda: False,
        **dict.fromkeys(("reset_peak_memory_stats", "memory_allocated", "max_memory_allocated"), lambda: 0),
    )
    compile = staticmethod(functools.partial(torch.compile, backend="aot_eager"))

    def device(self, name):
        return torch.device("cpu" if name == "cuda" else name)

    def empty(self, *sizes, device, **options):
        return torch.empty(*sizes, **options)

    def __getattr__(self, name):
        return getattr(torch, name)


def profile_kernels(call, watch, source):
    return [{"name": "all", "own": True, "launches": 1, "time_ms": watch.time(call).gpu_ms}]


def tensors_held(_):
    """From the first call on, Python no longer frees reference cycles of its own accord."""
    gc.disable()
    return Counter(str(list(tensor.shape)) for tensor in live(torch.Tensor) if not tensor.is_meta)


if __name__ == "__main__":
    for module in (baseline, bench, runner, service, stopwatch, streams):
        module.torch = TorchOnTheCpu()
    service._has_gpu = lambda: True
    service.Service.tensors_held = tensors_held
    gpu_judge.Card = Card
    gpu_judge.QUICK = gpu_judge.THOROUGH = race.Effort(3, 3, 1e6)
    stopwatch.driver = lambda *_: None
    runner.start_up = lambda: None
    runner.warm_up = lambda *_: Interpreter(GPU)
    runner.profile_kernels = profile_kernels
    clock._SLACK_MS = 1e6  # A busy CPU keeps no time.
    server.main()
