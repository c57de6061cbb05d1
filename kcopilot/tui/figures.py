"""Figures as the screen writes them. Whatever is estimated begins with `~`."""

import re

from textual.content import Content

from kcopilot.agent import History
from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.task import TimeSource
from kcopilot.tui.text import BAD, GOOD, MUTED, WARN, line

_RATIO_IN_PROSE = re.compile(r"(?<= )\d+(?:\.\d+)?(?:x\b|%)")
_CAUSE_LENGTH = 4_000
_VERDICT_COLOURS = {Verdict.CORRECT: GOOD, Verdict.NO_KERNEL: WARN, Verdict.UNVERIFIED: WARN}


def mark(source: TimeSource) -> str:
    return "~" if source == "estimated" else ""


def marked(sentence: str, source: TimeSource) -> str:
    """With `~` before each of its speed-ups and percentages, if they are estimates."""
    return _RATIO_IN_PROSE.sub(lambda figure: mark(source) + figure[0], sentence)


def digits(value: float) -> str:
    """Three significant ones, and never an exponent."""
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def duration(ms: float, source: TimeSource) -> str:
    value, unit = (ms * 1000, "µs") if ms < 0.9995 else (ms, "ms") if ms < 999.5 else (ms / 1000, "s")
    return f"{mark(source)}{digits(value)} {unit}"


def time_with_spread(timing: Timing) -> Content:
    """The spread is half the speed-up's 95% interval, as a share of it. An estimate has none."""
    time = duration(timing.candidate_ms, timing.source)
    if timing.interval is None:
        return line(time)
    share = (timing.interval[1] - timing.interval[0]) / 2 / timing.speedup
    return line(time, (f" ±{share:.1%}", MUTED))


def ratio(value: float, source: TimeSource) -> str:
    return f"{mark(source)}{digits(value)}x"


def percent(value: float, source: TimeSource) -> str:
    return f"{mark(source)}{value:.0f}%"


def tokens(count: int, *, calibrated: bool = True) -> str:
    about = "" if calibrated else "~"
    return f"{about}{count}" if abs(count) < 1000 else f"{about}{count / 1000:.1f}".removesuffix(".0") + "k"


def size(count: int) -> str:
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= scale:
            return f"{count / scale:.1f}".removesuffix(".0") + f" {unit}"
    return f"{count} B"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cost(history: History) -> str | None:
    """The dollars spent and allowed. None when no model is called."""
    model = history.session.options.model
    if model is None:
        return None
    if model.price is None or history.cost_usd is None:
        return "price unknown"
    limit = "" if model.max_cost is None else f" of ${model.max_cost:.2f}"
    return f"{'' if history.usage.complete else '~'}${history.cost_usd:.2f}{limit}"


def cause(evaluation: Evaluation) -> str:
    """Its message without a leading `kernel.py:9:`, since the panes have their own ways to name the line."""
    return re.sub(rf"^[\w.]+:{evaluation.line}: ", "", evaluation.message[:_CAUSE_LENGTH])


def verdict_colour(verdict: Verdict) -> str:
    return _VERDICT_COLOURS.get(verdict, BAD)


def verdict_label(verdict: Verdict) -> Content:
    return line((verdict.replace("_", " "), verdict_colour(verdict)))


def bar(share: float, width: int, colour: str) -> Content:
    """A heavy stroke, to half a cell, along a light one that shows where 100% is."""
    whole, half = divmod(round(min(max(share, 0.0), 1.0) * max(width, 0) * 2), 2)
    return line(("━" * whole + "╸" * half, colour), ("─" * (width - whole - half), "$foreground 15%"))
