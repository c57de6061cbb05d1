"""How near an attempt comes to the card's limits, and what holds it back."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from kcopilot.core.evaluation import Profile, Timing
from kcopilot.core.hardware import GpuState
from kcopilot.core.session import Attempt, Session
from kcopilot.core.task import TimeSource
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.changes import since_parent
from kcopilot.tui.panes.kernels import kernel_blocks
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.plots.roofline import Contender, roofline_plot
from kcopilot.tui.text import (
    ACCENT,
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
from kcopilot.tui.widgets.page import Figure

_LEAST_PLOT_ROWS, _MOST_PLOT_ROWS = 7, 16


class ProfilePane(Pane):
    TITLE = "Profile"
    ABOUT = (
        "The attempt named in the title against the card's peaks and the baselines, what changed since its "
        "parent, its bottleneck, each workload and kernel, and given room the roofline plot. On a GPU, the "
        "bottom edge shows the card's live state."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,p", "roofline", "roofline", tooltip="See the roofline plot at full size"),
    ]

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        self._page = Figure(focusable=True)

    def compose(self) -> ComposeResult:
        yield self._page

    def show(self, snapshot: Snapshot) -> None:
        if snapshot.gpus != (self.snapshot.gpus if self.snapshot else {}):
            self.border_subtitle = _gpu_states(snapshot.gpus) if snapshot.gpus else None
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
            "with backward" if attempt.timing.backward else None,
            (f"#{judged.number} has none", MUTED) if judged and judged.number != attempt.number else None,
        )
        summary = figures.marked(snapshot.diagnosis.summary, profile.source) if snapshot.diagnosis else ""
        state, colon, rest = summary.partition(":")
        blocks = [
            *_peaks(profile),
            *_baselines(attempt.number, attempt.timing, profile),
            *since_parent(attempt, snapshot.history.attempt(attempt.parent)),
            paragraph((state + colon, "bold"), rest),
            *_workloads(attempt.timing),
            *kernel_blocks(profile),
            *map(note, profile.notes),
        ]
        self._page.draw(partial(_above_the_roofline, blocks, snapshot.session, attempt))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.snapshot and self.snapshot.profiled)

    def action_roofline(self) -> None:
        snapshot = self.snapshot
        assert snapshot and snapshot.profiled
        blocks = _roofline(
            snapshot.session, snapshot.profiled, max(self.app.size.height - 9, _LEAST_PLOT_ROWS)
        )
        if snapshot.gpus:
            blocks += [
                paragraph(_gpu_state(gpu), lead=(f"{site}  ", MUTED)) for site, gpu in snapshot.gpus.items()
            ]
        self.app.push_screen(Reader(f"Roofline of #{snapshot.profiled.number}", blocks))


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


def _workloads(timing: Timing) -> Iterator[Block]:
    """The figures above them are their weighted mean."""
    if not timing.workloads:
        return
    total = sum(workload.weight for workload in timing.workloads)
    yield spread(line(("workload, weight", MUTED)), line((f"{'time':>9}{'eager':>8}{'compile':>8}", MUTED)))
    for each in timing.workloads:
        against = (
            figures.ratio(each.compile_ms / each.candidate_ms, timing.source) if each.compile_ms else "-"
        )
        speedup = (f"{figures.ratio(each.speedup, timing.source):>8}", GOOD if each.beats() else WARN)
        times = line(f"{figures.duration(each.candidate_ms, timing.source):>9}", speedup, f"{against:>8}")
        yield spread(line(each.name, (f" {each.weight / total:.0%}", MUTED)), times)


def _roofline(session: Session, attempt: Attempt, height: int) -> list[Block]:
    timing = attempt.timing
    assert session.spec and session.machine and timing
    contenders = [Contender(f"#{attempt.number}", timing.candidate_ms, f"bold {GOOD}")]
    contenders += [Contender("compile", timing.compile_ms, WARN)] if timing.compile_ms else []
    contenders.append(Contender("eager", timing.eager_ms, ""))
    return roofline_plot(session.spec, session.machine.gpu, contenders, timing.source, height)


def _above_the_roofline(blocks: list[Block], session: Session, attempt: Attempt, height: int) -> Block:
    """The plot takes the rows that are left, if they are enough."""

    def rows(width: int) -> list[Content]:
        drawn = [row for block in blocks for row in block(width)]
        if (room := height - len(drawn) - 1) >= _LEAST_PLOT_ROWS:
            assumed = "" if session.spec and session.spec.flops else ", at one operation an element"
            drawn += heading(f"Roofline{assumed}")(width)
            drawn += _roofline(session, attempt, min(room, _MOST_PLOT_ROWS))[0](width)
        return drawn

    return rows


def _gpu_states(states: dict[str, GpuState]) -> Content:
    if len(states) == 1:
        return _gpu_state(*states.values())
    loads = (f"{'?' if s.utilisation_pct is None else s.utilisation_pct}%" for s in states.values())
    return line(f"{len(states)} GPUs ", " ".join(loads))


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
