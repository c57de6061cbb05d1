"""Keeps the interpreter's own pauses out from between a key and its answer."""

import gc
import sys
import time

CHECK_SECONDS = 0.1
_YOUNG_OBJECTS = 2_000
_QUIET_SECONDS = 5.0
_SECONDS_BETWEEN_SWEEPS = 30.0


def favour_the_screen() -> None:
    """For the whole process."""
    # A thread that packs a prompt would otherwise hold the interpreter for 5 ms at each of a key's turns.
    sys.setswitchinterval(0.0005)
    # Textual makes many short-lived containers, and a full collection walks every attempt that is loaded.
    gc.set_threshold(100_000, 2, 100)
    # What the imports made lives to the end, and the first collection would walk it before the first frame.
    gc.freeze()


class Sweeper:
    """Makes the collections that `favour_the_screen` puts off, when nobody is typing."""

    def __init__(self) -> None:
        self._last_input = self._last_sweep = time.monotonic()

    def note_input(self) -> None:
        self._last_input = time.monotonic()

    def sweep_if_quiet(self) -> None:
        now = time.monotonic()
        if now - self._last_input > _QUIET_SECONDS and now - self._last_sweep > _SECONDS_BETWEEN_SWEEPS:
            self._last_sweep = now
            gc.collect()
        elif now - self._last_input > CHECK_SECONDS and gc.get_count()[0] > _YOUNG_OBJECTS:
            gc.collect(1)
