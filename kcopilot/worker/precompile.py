"""Compiles a candidate's many kernels side by side, where its first call would take them in turn."""

import contextlib
import dataclasses
import os
import time

from .child import Child
from .nursery import Nursery
from .protocol import Json, Rejection
from .source import TaskSource

FEWEST_KERNELS = 12
_MOST_PROCESSES = 8


def precompile(nursery: Nursery, source: str, task: TaskSource, gpu: Json, seconds: float) -> None:
    """It only fills Triton's cache. Whatever goes wrong here is left for the real build to report."""
    cores = len(os.sched_getaffinity(0))
    if cores < 2 or source.count("@triton.jit") < FEWEST_KERNELS:
        return
    parts, deadline = max(2, min(cores // 2, _MOST_PROCESSES)), time.monotonic() + seconds
    request = {"source": source, "task": dataclasses.asdict(task), "gpu": gpu, "parts": parts}
    with contextlib.ExitStack() as stack, contextlib.suppress(Rejection):
        builders = [stack.enter_context(contextlib.closing(Child(nursery))) for _ in range(parts)]
        for part, builder in enumerate(builders):
            builder.post("compile_share", part=part, **request)
        for builder in builders:
            builder.limit(deadline - time.monotonic())
            builder.reply()
