"""Amdahl's law for skills: one that can touch a small share of the time cannot gain much."""

import math
import re

from kcopilot.core.facts import Facts
from kcopilot.memory.details import Details

_WITHIN_A_KERNEL = {"bandwidth", "compute", "divergence", "l1", "latency", "registers"}
_ABOUT_ROWS = re.compile(r"\b(shortest_row|longest_row|rows_per_sm|has_softmax|has_variance|has_scan)\b")
_BETWEEN_KERNELS = ("launches down", "library_pct down")


def reach(skill: Details, facts: Facts) -> float:
    """The most of a call's kernel time that the skill can change, from 0 to 1. It is 1 when unknown."""
    is_local = skill.category in _WITHIN_A_KERNEL and not any(
        move in _BETWEEN_KERNELS for move in skill.moves
    )
    if not (is_local and facts.get("own") and "library_pct" in facts):
        return 1.0
    share = 100 - float(facts["library_pct"])
    # Its gate opens for the task's reduction, which is not what the product's kernel spends its time on.
    if facts.get("product") and any(map(_ABOUT_ROWS.search, skill.gate)):
        share -= float(facts.get("kernel_pct", 0))
    return min(max(share / 100, 0.0), 1.0)


def overall(gain: float, share: float) -> float:
    """Of a call, when `share` of it gets `gain` times faster."""
    return gain if share == 1 else 1 / (1 - share + share / gain)


def local(gain: float, share: float) -> float:
    """The reverse: of that share, when the call got `gain` times faster. Noise can make it infinite."""
    left = 1 / gain - (1 - share)
    return share / left if left > 0 else math.inf


def ceiling(share: float) -> float:
    return 1 / (1 - share) if share < 1 else math.inf
