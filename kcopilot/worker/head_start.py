"""How far the CPU runs ahead of the GPU in a timed call, as it does inside a model.

Contenders take turns, so each has just woken, and launches several times slower than it would in a loop.
That is the harness's doing and not theirs, so each gets the difference on top of the common head start.
"""

import statistics

_COMMON_MS = 0.5
_BACKWARD_FACTOR = 3
"""Two passes take the CPU about three times as long to launch as one."""
_MOST_GRACE = 2
RECENT_CALLS = 5


def common_ms(backward: bool) -> float:
    return _COMMON_MS * (_BACKWARD_FACTOR if backward else 1)


def grace_ms(launches_ms: list[float], in_a_loop_ms: float, backward: bool) -> float:
    """The extra head start of a contender whose recent calls have taken the CPU `launches_ms`."""
    excess = statistics.median(launches_ms) - in_a_loop_ms
    return min(max(excess, 0.0), _MOST_GRACE * common_ms(backward))
