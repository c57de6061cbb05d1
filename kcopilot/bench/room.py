"""One GPU's memory, shared out among the tasks that want it."""

import threading

from kcopilot.agent.errors import StoppedError

_POLL_SECONDS = 0.1


class HaltedError(StoppedError):
    """The whole run was told to stop. A session that meets this is paused, not failed."""


class Room:
    """Any task that fits goes in, so small ones pass a large one. That gets its turn when they run out."""

    def __init__(self, halt: threading.Event) -> None:
        self._halt = halt
        self._changed = threading.Condition()
        self._shares: dict[object, float] = {}
        self._wanted_whole = 0

    def enter(self, guest: object, share: float, *, urgent: bool = False) -> bool:
        """Waits until `share` of the memory is free, or all of it. Says whether it had to wait.

        Nobody passes an `urgent` guest, whose task is half done.
        """
        waited = False
        with self._changed:
            self._wanted_whole += urgent
            try:
                while not self._fits(share) or (self._wanted_whole and not urgent):
                    if self._halt.is_set():
                        raise HaltedError
                    self._changed.wait(_POLL_SECONDS)
                    waited = True
            finally:
                self._wanted_whole -= urgent
            self._shares[guest] = share
        return waited

    def leave(self, guest: object) -> None:
        with self._changed:
            self._shares.pop(guest, None)
            self._changed.notify_all()

    def _fits(self, share: float) -> bool:
        return not self._shares or sum(self._shares.values()) + share <= 1
