"""Slow work on other threads, whose results are handled on the loop's."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


class Errands:
    def __init__(self) -> None:
        self.running = 0
        self._inbox: queue.SimpleQueue[tuple[Callable[[], None], bool]] = queue.SimpleQueue()

    def start(self, work: Callable[[], Result], done: Callable[[Future[Result]], None]) -> None:
        outcome: Future[Result] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            self._inbox.put((lambda: done(outcome), True))

        threading.Thread(target=run, name="kcopilot-errand", daemon=True).start()
        self.running += 1

    def post(self, action: Callable[[], None]) -> None:
        """From an errand: has the loop's thread do this."""
        self._inbox.put((action, False))

    def collect(self, seconds: float) -> bool:
        """Handles the next piece of news, and says whether it was the end of an errand."""
        try:
            action, is_end = self._inbox.get(timeout=seconds)
        except queue.Empty:
            return False
        self.running -= is_end
        action()
        return is_end
