"""Spreads jobs over the sites, several on each, and moves those of a site that is lost."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic, sleep
from typing import Generic, TypeVar, cast

from kcopilot.bench.room import Room
from kcopilot.bench.tenant import Tenant
from kcopilot.core.errors import SiteLostError
from kcopilot.core.site import SiteOptions
from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.sites import Site

Job = TypeVar("Job")
Factory = Callable[[Task, JudgeOptions, Site], Evaluator]

_MOST_AT_ONCE = 6
"""Timing has the GPU alone, so more than these only wait for it."""
_AT_ONCE_AFAR = 3
_POLL_SECONDS = 0.1


def jobs_for(where: SiteOptions, sites: Sequence[Site]) -> int:
    """On each site. A worker keeps about two cores busy, and only this machine's cores are known."""
    if where.ray or where.remote:
        return _AT_ONCE_AFAR if all(site.has_gpu for site in sites) else 1
    return max(1, min(_MOST_AT_ONCE, (os.cpu_count() or 1) // (2 * len(sites))))


class Card:
    """A site, and the tasks on it."""

    def __init__(self, site: Site, factory: Factory, halt: threading.Event) -> None:
        self.site, self.halt = site, halt
        self.lost: SiteLostError | None = None
        self._factory = factory
        self._room = Room(halt)
        self._tenants: set[Tenant] = set()

    @contextmanager
    def evaluator(self, task: Task, options: JudgeOptions) -> Iterator[Evaluator]:
        """No worker starts until it is asked something."""
        tenant = Tenant(lambda: self._factory(task, options, self.site), self._room, self.halt)
        self._tenants.add(tenant)
        try:
            yield cast(Evaluator, tenant)
        finally:
            tenant.leave()
            self._tenants.discard(tenant)

    def clear(self) -> None:
        for tenant in self._tenants.copy():
            tenant.leave()


class Pool(Generic[Job]):
    def __init__(
        self,
        sites: Sequence[Site],
        at_once: int,
        notify: Callable[[str], None],
        factory: Factory | None = None,
    ) -> None:
        self._halt = threading.Event()
        self._cards = [Card(site, factory or Evaluator, self._halt) for site in sites]
        self.at_once, self._notify = at_once, notify
        self._changed = threading.Condition()
        self._waiting: deque[Job] = deque()
        self._in_flight = 0
        self._error: BaseException | None = None

    def run(self, jobs: Sequence[Job], work: Callable[[Job, Card], None], deadline: float | None) -> None:
        """Until all are done or the monotonic clock passes the deadline. It leaves no worker behind.

        A job that raises SiteLostError is given to another site. Any other error ends the run.
        """
        self._waiting.extend(jobs)
        threads = [
            threading.Thread(target=self._serve, args=(card, work), name="kcopilot-bench", daemon=True)
            for _ in range(min(self.at_once, len(jobs)))
            for card in self._cards
        ]
        try:
            for thread in threads:
                thread.start()
            while any(thread.is_alive() for thread in threads) and not self._halt.is_set():
                if deadline is not None and monotonic() >= deadline:
                    break
                sleep(_POLL_SECONDS / 5)
        finally:
            self._halt.set()
            for card in self._cards:
                card.clear()
            for thread in threads:
                if thread.is_alive():
                    thread.join()
        if self._error:
            raise self._error
        if self._waiting and all(card.lost for card in self._cards):
            raise cast(SiteLostError, self._cards[-1].lost)

    def _serve(self, card: Card, work: Callable[[Job, Card], None]) -> None:
        while (job := self._take(card)) is not None:
            try:
                work(job, card)
            except BaseException as error:
                self._blame(error, job, card)
            finally:
                with self._changed:
                    self._in_flight -= 1
                    self._changed.notify_all()

    def _take(self, card: Card) -> Job | None:
        with self._changed:
            while not self._halt.is_set() and not card.lost:
                if self._waiting:
                    self._in_flight += 1
                    return self._waiting.popleft()
                # A job that is in flight elsewhere may yet come back.
                if not self._in_flight:
                    break
                self._changed.wait(_POLL_SECONDS)
        return None

    def _blame(self, error: BaseException, job: Job, card: Card) -> None:
        with self._changed:
            # A halt closes workers under their requests, which then fail in ways of their own.
            if self._halt.is_set():
                return
            if not isinstance(error, SiteLostError):
                self._error = error
                self._halt.set()
                return
            self._waiting.appendleft(job)
            is_news, card.lost = card.lost is None, error
            if is_news and not all(other.lost for other in self._cards):
                self._notify(f"{error.cause} Its tasks go on elsewhere.")
