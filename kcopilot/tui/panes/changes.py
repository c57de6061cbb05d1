"""How an attempt's profile differs from its parent's."""

from collections.abc import Iterator

from kcopilot.core.evaluation import Profile
from kcopilot.core.session import Attempt
from kcopilot.tui import figures
from kcopilot.tui.text import (
    BAD,
    GOOD,
    MUTED,
    Block,
    joined,
    line,
    paragraph,
)


def since_parent(attempt: Attempt, parent: Attempt | None) -> Iterator[Block]:
    """The time, and whichever figures of the slowest kernel have moved."""
    now, then = (a.evaluation.profile if a and a.evaluation else None for a in (attempt, parent))
    if not (parent and parent.timing and attempt.timing and now and then):
        return
    timing, change = attempt.timing, attempt.timing.candidate_ms / parent.timing.candidate_ms - 1
    colour = GOOD if timing.beats(parent.timing) else BAD if parent.timing.beats(timing) else ""
    noise = " (noise)" if not colour and timing.source == "measured" else ""
    direction = "more" if change > 0 else "less"
    parts = [
        line((f"{figures.mark(timing.source)}{abs(change):.1%} {direction} time", colour), (noise, MUTED))
    ]
    before = _readings(then)
    for name, value in _readings(now).items():
        if before.get(name, value) != value:
            parts.append(line(f"{name} ", (f"{before[name]}→", MUTED), value.removeprefix("~")))
    yield paragraph(joined(parts), lead=(f"{f'since #{parent.number}':<8} ", MUTED))


def _readings(profile: Profile) -> dict[str, str]:
    shares = {"memory": profile.bandwidth_pct, "compute": profile.compute_pct}
    readings = {name: figures.percent(share, profile.source) for name, share in shares.items() if share}
    readings["kernels"] = str(len(profile.kernels))
    for kernel in profile.kernels[:1]:
        if kernel.registers is not None:
            readings["regs"] = str(kernel.registers)
        if kernel.spill_bytes is not None:
            readings["spills"] = figures.size(kernel.spill_bytes)
        if kernel.occupancy_pct is not None:
            readings["occupancy"] = f"{kernel.occupancy_pct:.0f}%"
    return readings
