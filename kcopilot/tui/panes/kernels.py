"""Each kernel of a profile: its time, its resources, and what Nsight Compute saw."""

from collections.abc import Iterator

from textual.content import Content

from kcopilot.core.evaluation import Counters, KernelProfile, Profile
from kcopilot.tui import figures
from kcopilot.tui.text import (
    ACCENT,
    BAD,
    MUTED,
    WARN,
    Block,
    Part,
    heading,
    joined,
    line,
    note,
    paragraph,
    spread,
)

_MOST_KERNELS = 30
_MOST_STALLS = 3


def kernel_blocks(profile: Profile) -> Iterator[Block]:
    total = sum(kernel.time_ms for kernel in profile.kernels)
    for kernel in profile.kernels[:_MOST_KERNELS]:
        launches = f" ×{kernel.launches}" if kernel.launches > 1 else ""
        name = line((kernel.name, f"bold {ACCENT}" if kernel.own else ""), (launches, MUTED))
        share = figures.percent(100 * kernel.time_ms / total, profile.source) if total else ""
        yield spread(name, line(figures.duration(kernel.time_ms, profile.source), (f" {share:>5}", MUTED)))
        if resources := _resources(kernel):
            yield paragraph(resources, lead="  ")
        if kernel.counters:
            yield from _counters(kernel.counters)
    if len(profile.kernels) > _MOST_KERNELS:
        yield note(f"And {figures.counted(len(profile.kernels) - _MOST_KERNELS, 'faster kernel')}.")


def _resources(kernel: KernelProfile) -> Content:
    parts: list[Part] = [] if kernel.own else [("library", MUTED)]
    if kernel.registers is not None:
        parts.append(f"{kernel.registers} regs")
    if kernel.spill_bytes is not None:
        spilled = (f"{figures.size(kernel.spill_bytes)} spilled", BAD)
        parts.append(spilled if kernel.spill_bytes else "no spills")
    if kernel.occupancy_pct is not None:
        limited = kernel.occupancy_limit and kernel.occupancy_pct < 100
        limit = f" ({kernel.occupancy_limit})" if limited else ""
        parts.append(f"{kernel.occupancy_pct:.0f}% occupancy{limit}")
    if kernel.shared_bytes:
        parts.append(f"{figures.size(kernel.shared_bytes)} shared")
    return joined(parts)


def _counters(counters: Counters) -> Iterator[Block]:
    shares = {
        "DRAM": counters.dram_pct,
        "L2": counters.l2_pct,
        "L1": counters.l1_pct,
        "SM": counters.sm_pct,
        "achieved occupancy": counters.occupancy_pct,
        "L1 hits": counters.l1_hit_pct,
        "L2 hits": counters.l2_hit_pct,
        "divergent branches": counters.divergent_branches_pct,
    }
    yield heading("  Nsight Compute")
    yield paragraph(
        joined(f"{name} {pct:.0f}%" for name, pct in shares.items() if pct is not None), lead="  "
    )
    if stalls := sorted(counters.stalls.items(), key=lambda stall: -stall[1])[:_MOST_STALLS]:
        yield paragraph(joined(f"{name} {share:.0%}" for name, share in stalls), lead=("  stalls ", MUTED))
    for found in counters.lines:
        samples = (f" ({found.samples_pct:.0f}% of samples)", MUTED)
        yield paragraph(found.finding, samples, lead=(f"  line {found.line} ", WARN))
