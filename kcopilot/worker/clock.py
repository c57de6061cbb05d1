"""Holds the times that a runner reports against the judge's own clock.

One call is too short to time from another process, so the judge times a burst of them.
"""

import statistics
import time

from .child import Child, forgery
from .protocol import Rejection
from .stopwatch import Stopwatch

_BURST_MS, _FEWEST_CALLS, _MOST_CALLS = 25.0, 3, 20
_TRIES = 3
_SLACK_MS, _ROUND_TRIP_MS = 0.1, 1.0
# A burst agrees closely with itself. It may run hotter, and so slower, than calls with pauses between them.
_WITHIN_BURST, _AGAINST_TIMED_CALLS = 1.05, 1.5
_THROTTLED = 1.3
"""A head start is counted in cycles, and lasts this much longer on a card at its power cap."""
_CROWDED_MS = 1.0
"""On a free card, timing nothing takes far less than this beyond its head start."""


class Clock:
    def __init__(self, runner: Child, own: Stopwatch) -> None:
        """Learns what a call costs that does nothing. The candidate must not be loaded yet."""
        self._runner, self._own = runner, own
        self._idle_ms, _ = self._burst(_MOST_CALLS, idle=True)

    def confirm(self, reported_ms: float, grace_ms: float) -> None:
        """`grace_ms` is the extra head start under which that time was reported."""
        calls = min(max(int(_BURST_MS / reported_ms), _FEWEST_CALLS), _MOST_CALLS)
        # A busy machine can spoil one burst; a false clock spoils them all.
        delays = []
        for _ in range(_TRIES):
            wall_ms, claimed_ms = self._burst(calls, idle=False, grace_ms=grace_ms)
            wall_ms -= grace_ms * _THROTTLED
            allowed = min(_WITHIN_BURST * claimed_ms, _AGAINST_TIMED_CALLS * reported_ms)
            if wall_ms - self._idle_ms <= allowed + _SLACK_MS + _ROUND_TRIP_MS / calls:
                return
            delays.append(self._delay_ms())
        if (delay_ms := statistics.median(delays)) > _CROWDED_MS:
            raise Rejection(
                "unverified",
                "Its outputs match, but its time could not be confirmed: other work on this machine held up "
                f"even an empty call by {delay_ms:.2g} ms. Judge it again when the GPU is free.",
            )
        raise Rejection(
            "invalid",
            f"Its runner reported {reported_ms:.3g} ms a call, but by the judge's own clock a call took "
            f"{wall_ms - self._idle_ms:.3g} ms. Work is escaping the timer, or the timer was changed.",
        )

    def _delay_ms(self) -> float:
        """What an empty call waits for, in the judge's process, where the candidate has no say."""
        started = time.perf_counter()
        self._own.burst(list, _MOST_CALLS)
        return 1000 * (time.perf_counter() - started) / _MOST_CALLS - self._own.head_start_ms * _THROTTLED

    def _burst(self, calls: int, idle: bool, grace_ms: float = 0.0) -> tuple[float, float]:
        started = time.perf_counter()
        claimed = self._runner.ask("burst", calls=calls, idle=idle, grace_ms=grace_ms)["ms"]
        if not isinstance(claimed, float):
            raise forgery()
        return 1000 * (time.perf_counter() - started) / calls, claimed
