"""The quick profile: time and resources of each kernel, from a trace that needs no privileges."""

import contextlib
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from torch.profiler import ProfilerActivity, profile

from . import cuda_cpp
from .protocol import Json
from .stopwatch import Stopwatch
from .triton_private import compiler

CALLS = 3
_DEVICE_EVENTS = ("kernel", "gpu_memcpy", "gpu_memset")


def profile_kernels(call: Callable[[], Any], stopwatch: Stopwatch, source: str) -> list[Json]:
    with profile(activities=[ProfilerActivity.CUDA]) as trace:
        for _ in range(CALLS):
            stopwatch.time(call)
    trace.export_chrome_trace("trace.json")
    spills = compiler.spill_bytes_by_kernel()
    with contextlib.suppress(RuntimeError, AttributeError):  # Drivers before 12.3 cannot name a function.
        spills |= cuda_cpp.spill_bytes_by_kernel()
    return summarise(
        json.loads(Path("trace.json").read_text(errors="replace"))["traceEvents"], source, spills
    )


def summarise(events: list[Json], source: str, spills: dict[str, int]) -> list[Json]:
    calls: list[list[Json]] = []
    for event in sorted((e for e in events if e.get("cat") in _DEVICE_EVENTS), key=lambda event: event["ts"]):
        if "spin_kernel" in event["name"]:
            calls.append([])
        elif calls:
            calls[-1].append(event)
    by_name: dict[str, list[list[Json]]] = defaultdict(lambda: [[] for _ in calls])
    for number, call in enumerate(calls):
        for event in call[1:]:  # The first is the stopwatch's cache flush.
            by_name[event["name"]][number].append(event)
    return [_kernel(name, launches, source, spills) for name, launches in by_name.items()]


def short_name(name: str) -> str:
    """A C++ kernel's name without return type, namespace, template arguments and parameters."""
    bare = re.split(r"[<(]", name.replace("(anonymous namespace)::", "").removeprefix("void "))[0]
    return bare.rpartition("::")[2].strip() or name


def _kernel(name: str, calls: list[list[Json]], source: str, spills: dict[str, int]) -> Json:
    details = max((event for call in calls for event in call), key=lambda event: event["dur"]).get("args", {})
    short = short_name(name)
    own = bool(re.search(rf"\b{re.escape(short)}\s*\(", source)) and "at::" not in name
    sizes = {
        key: details[key][0] * details[key][1] * details[key][2]
        for key in ("grid", "block")
        if key in details
    }
    mangled = (size for symbol, size in spills.items() if f"{len(short)}{short}" in symbol)
    return {
        "name": short,
        "own": own,
        "launches": max(map(len, calls)),
        "time_ms": statistics.median(sum(event["dur"] for event in call) for call in calls) / 1000,
        "blocks": sizes.get("grid"),
        "threads": sizes.get("block"),
        "registers": details.get("registers per thread"),
        "shared_bytes": details.get("shared memory"),
        "spill_bytes": spills.get(short, next(mangled, None)),
    }
