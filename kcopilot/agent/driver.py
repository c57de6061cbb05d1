"""Runs a session's loop in a thread, under its lease."""

import threading
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Self

from kcopilot.agent.bench import Bench, EvaluatorFactory
from kcopilot.agent.errors import DeferredError, StoppedError
from kcopilot.agent.loop import Loop
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.sites import find_sites
from kcopilot.store.lease import Lease
from kcopilot.store.sessions import SessionStore, StoreError

_POLL_SECONDS = 0.1


class Driver:
    """As a context manager it starts on entry, and on exit stops and leaves no process behind.

    It returns as soon as the session pauses, waits, finishes or fails, unless told to `linger`: then it
    stays to obey commands until it is stopped. With `defer` it pauses rather than start a worker.

    `evaluator` takes the place of the sites that `where` names: one factory for each.
    """

    def __init__(
        self,
        database: Path,
        session: int,
        *,
        linger: bool = False,
        defer: bool = False,
        where: SiteOptions | None = None,
        evaluator: EvaluatorFactory | list[EvaluatorFactory] | None = None,
    ) -> None:
        self.error: Exception | None = None
        """What made the session fail. The store has its message, as the session's reason."""
        self.has_discarded = False
        """The session never got started, and is no longer stored."""
        self._database = database
        self._session = session
        self._linger = linger
        self._stop = threading.Event()
        self._bench = Bench(None if defer else partial(_sites, where, evaluator), self._stop)
        self._lease = Lease(database, session)
        self._thread = threading.Thread(target=self._main, name=f"kcopilot-session-{session}", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        """Returns at once. Raises LeaseHeldError if the session has a driver; a `View` can still watch it."""
        self._lease.acquire()
        self._thread.start()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def stop(self) -> None:
        """Abandons the call or evaluation in flight and waits for the thread. The session can be resumed."""
        self._stop.set()
        self._bench.close()
        if self.alive:
            self._thread.join()

    def _main(self) -> None:
        try:
            with closing(SessionStore.open(self._database, self._session)) as store:
                self._drive(store)
        except Exception as error:
            self.error = self.error or error
        finally:
            self._bench.close()
            self._lease.release()

    def _drive(self, store: SessionStore) -> None:
        loop = Loop(self._database, store, self._bench, self._stop)
        waiting = self._run(store, loop)
        while self._linger and not self._stop.wait(_POLL_SECONDS):
            if store.commands.pending().keys() - waiting:
                waiting = self._run(store, loop)
        # A task that cannot be opened, or a budget that holds no prompt, leaves nothing worth listing.
        if isinstance(self.error, UserError) and not store.calls.all():
            store.discard()
            self.has_discarded = True

    def _run(self, store: SessionStore, loop: Loop) -> set[int]:
        """The commands that cannot be obeyed until another comes."""
        try:
            waiting = loop.run()
            if store.session().status != "failed":
                self.error = None
            return set(waiting)
        except Exception as error:
            # Stopping closes the worker under an evaluation, which then fails with an error of its own.
            interruption = StoppedError() if self._stop.is_set() else error
            if isinstance(interruption, StoppedError | DeferredError):
                if store.session().status == "running":
                    store.set_status("paused", str(interruption))
                return set()
            self.error = error
            self._bench.reset()
            with suppress(StoreError):
                store.set_status("failed", _describe(error))
            return set()


def _sites(
    where: SiteOptions | None, given: EvaluatorFactory | list[EvaluatorFactory] | None
) -> list[tuple[str, EvaluatorFactory]]:
    if given is None:
        return [(site.name, partial(Evaluator, site=site)) for site in find_sites(where or SiteOptions())]
    factories = given if isinstance(given, list) else [given]
    return [(f"site {number}", factory) for number, factory in enumerate(factories, 1)]


def _describe(error: Exception) -> str:
    if isinstance(error, KcopilotError):
        return str(error)
    if isinstance(error, StoreError):
        return f"The database failed: {error}. Free some disk space or close what locks it, then resume."
    return f"A bug in kcopilot stopped the session: {type(error).__name__}: {error}"
