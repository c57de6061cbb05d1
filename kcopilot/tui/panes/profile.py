"""How near an attempt comes to the card's limits, and what holds it back."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.content import Content

from kcopilot.core.evaluation import Counters, KernelProfile, Profile, Timing
from kcopilot.core.hardware import GpuState
from kcopilot.core.task import TimeSource
from kcopilot.tui import figures
from kcopilot.tui.live.link import Link
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    Part,
    cell,
    heading,
    joined,
    line,
    note,
    paragraph,
    spread,
)
from kcopilot.tui.widgets.page import Page

_MOST_KERNELS = 30
_MOST_STALLS = 3


class ProfilePane(Pane):
    TITLE = "Profile"
    ABOUT = (
        "The attempt named in the title against the card's peaks and the baselines, its bottleneck, and each "
        "kernel that it launches. On a GPU, the bottom edge shows the card's live state."
    )

    def __init__(self, number: int, link: Link) -> None:
        super().__init__(number, link)
        self._page = Page()

    def compose(self) -> ComposeResult:
        yield self._page

    def show(self, snapshot: Snapshot) -> None:
        if snapshot.gpu != (self.snapshot.gpu if self.snapshot else None):
            self.border_subtitle = _gpu_state(snapshot.gpu) if snapshot.gpu else None
        super().show(snapshot)

    def inputs(self, snapshot: Snapshot) -> object:
        return snapshot.profiled, snapshot.judged

    def draw(self, snapshot: Snapshot) -> None:
        attempt, judged = snapshot.profiled, snapshot.judged
        if not (attempt and attempt.timing and attempt.evaluation and attempt.evaluation.profile):
            self.entitle()
            self._page.show([note("No profile yet: a kernel is timed once it matches the reference.")])
            return
        profile = attempt.evaluation.profile
        self.entitle(
            f"#{attempt.number}",
            (profile.source, WARN if profile.source == "estimated" else ""),
            (f"#{judged.number} has none", MUTED) if judged and judged.number != attempt.number else None,
        )
        summary = figures.marked(snapshot.diagnosis.summary, profile.source) if snapshot.diagnosis else ""
        state, colon, rest = summary.partition(":")
        self._page.show(
            [
                *_peaks(profile),
                *_baselines(attempt.number, attempt.timing, profile),
                paragraph((state + colon, "bold"), rest),
                *_kernels(profile),
                *map(note, profile.notes),
            ]
        )


def profile_in_a_line(snapshot: Snapshot) -> Content:
    """For when the pane is only a tab."""
    attempt = snapshot.profiled
    profile = attempt.evaluation.profile if attempt and attempt.evaluation else None
    if attempt is None or profile is None:
        return line(("no profile yet", MUTED))
    name, share = max(
        [("memory", profile.bandwidth_pct), ("compute", profile.compute_pct)], key=lambda peak: peak[1] or 0
    )
    peak = "" if share is None else f" {name} {figures.percent(share, profile.source)}"
    state = snapshot.diagnosis.state.replace("_", " ") if snapshot.diagnosis else None
    return joined([f"#{attempt.number}{peak}", state])


def _gauge(label: Part, share: float, colour: str, value: str, aside: str) -> Block:
    def rows(width: int) -> list[Content]:
        right = line(f" {value:>9}", (f" {aside:>10}", MUTED))
        return [cell(line(label), 9) + figures.bar(share, width - 9 - right.cell_length, colour) + right]

    return rows


def _peaks(profile: Profile) -> Iterator[Block]:
    mark = figures.mark(profile.source)
    peaks = [("memory", profile.bandwidth_pct, f"{mark}{figures.digits(profile.bandwidth_gbs)} GB/s")]
    if profile.tflops:
        peaks.append(("compute", profile.compute_pct, f"{mark}{figures.digits(profile.tflops)} TF/s"))
    for name, share, rate in peaks:
        if share is None:
            yield paragraph(rate, (", of an unknown peak", MUTED), lead=f"{name:<9}")
        else:
            yield _gauge(name, share / 100, ACCENT, f"{figures.percent(share, profile.source)} peak", rate)


def _baselines(number: int, timing: Timing, profile: Profile) -> Iterator[Block]:
    """Bars of time, so shorter is better. Each says how many times as fast as eager it is."""
    rivals: list[tuple[Part, float | None, TimeSource, str]] = [
        ("eager", timing.eager_ms, timing.source, "$foreground 55%"),
        ("compile", timing.compile_ms, timing.source, "$foreground 55%"),
        ((f"#{number}", "bold"), timing.candidate_ms, timing.source, GOOD if timing.beats() else WARN),
        (("roofline", MUTED), profile.roofline_ms, "estimated", "$foreground 40%"),
    ]
    longest = max(ms or 0.0 for _, ms, _, _ in rivals)
    for label, ms, source, colour in rivals:
        if ms:
            speedup = timing.speedup if ms == timing.candidate_ms else timing.eager_ms / ms
            time = figures.duration(ms, source)
            aside = "" if label == "eager" else figures.ratio(speedup, source)
            yield _gauge(label, ms / longest, colour, time, aside)
        elif label == "compile":
            why = "torch.compile needs a GPU" if source == "estimated" else "not timed beside this attempt"
            yield paragraph((why, MUTED), lead="compile  ")


def _kernels(profile: Profile) -> Iterator[Block]:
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


def _gpu_state(state: GpuState) -> Content:
    readings = [
        ("GPU {}%", state.utilisation_pct),
        ("{}", None if state.memory_used_bytes is None else figures.size(state.memory_used_bytes)),
        ("{} MHz", state.clock_mhz),
        ("{}°C", state.temperature_c),
        ("{:.0f} W", state.power_w),
    ]
    throttled = (f"slowed by {', '.join(state.throttling)}", WARN) if state.throttling else None
    return joined([throttled, *(form.format(value) for form, value in readings if value is not None)], "  ")
