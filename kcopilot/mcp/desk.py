"""Keeps workers warm between an agent's requests, and bounds how many there are."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from kcopilot.agent import Driver, LeaseHeldError, View
from kcopilot.core.errors import UserError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.settings import Settings
from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.sites import find_sites

WARM_SESSIONS = 2
"""Each holds its task's tensors on the GPU."""
_POLL_SECONDS = 0.05


class Desk:
    """Safe from any thread."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._drivers: dict[int, Driver] = {}
        """Least recently used first."""
        self._lock = threading.Lock()
        self._checking = threading.Lock()
        self._checker: tuple[tuple[Task, JudgeOptions], Evaluator] | None = None

    def advance(self, view: View, seconds: float, tick: Callable[[], None]) -> None:
        """Returns once the session needs its agent or has stopped, or after `seconds`.

        A session that a live screen or another process drives is left to it.
        """
        session, deadline = view.history().session, time.monotonic() + seconds
        # Only the engineer sets a paid proposer going.
        if session.options.proposer != "external":
            return
        while _is_busy(view) and time.monotonic() < deadline:
            driver = self._drive(session.id, view)
            if driver and driver.error and not driver.alive:
                raise driver.error
            tick()
            time.sleep(_POLL_SECONDS)
        if view.history().session.status in ("finished", "failed"):
            self.release(session.id)

    def release(self, session: int) -> None:
        """Raises the error of a session that never got started, as nothing else is left to tell it."""
        with self._lock:
            driver = self._drivers.pop(session, None)
        if driver:
            driver.stop()
            if driver.error and driver.has_discarded:
                raise driver.error

    def check(self, task: Task, options: JudgeOptions, source: str) -> Evaluation:
        with self._checking:
            if self._checker is None or self._checker[0] != (task, options):
                self._close_checker()
                site = find_sites(self.settings.site_options())[0]
                self._checker = (task, options), Evaluator(task, options, site)
            evaluator = self._checker[1]
            _, spec = evaluator.open()
            evaluation = evaluator.evaluate(source)
        return evaluation.model_copy(update={"warnings": spec.notes + evaluation.warnings})

    def close(self) -> None:
        self._close_checker()
        for session in list(self._drivers):
            with suppress(UserError):
                self.release(session)

    def _close_checker(self) -> None:
        checker, self._checker = self._checker, None
        if checker:
            checker[1].close()

    def _drive(self, session: int, view: View) -> Driver | None:
        with self._lock:
            driver = self._drivers.pop(session, None)
            if driver is None and not view.has_driver():
                self._make_room()
                driver = Driver(self.settings.db, session, linger=True, where=self.settings.site_options())
                try:
                    driver.start()
                except LeaseHeldError:
                    return None
            if driver and (driver.alive or not driver.error):
                self._drivers[session] = driver
            return driver

    def _make_room(self) -> None:
        """Only idle sessions give way: stopping a busy one would pause it under its agent."""
        for session in list(self._drivers):
            if len(self._drivers) < WARM_SESSIONS:
                return
            with View(self.settings.db, session) as view:
                if not _is_busy(view):
                    self._drivers.pop(session).stop()


def _is_busy(view: View) -> bool:
    return bool(view.pending_commands()) or view.history().session.status == "running"
