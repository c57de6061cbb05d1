"""The paid calls in flight: what they may still cost, cancelling them, and backing off after a failure."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from kcopilot.agent.asking import Exchange, open_call
from kcopilot.agent.briefer import Move
from kcopilot.agent.errands import Errands
from kcopilot.agent.errors import CancelledError, StoppedError
from kcopilot.agent.history import History
from kcopilot.core.errors import KcopilotError
from kcopilot.core.prices import Usage
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer, TransientError
from kcopilot.store.sessions import SessionStore

SHORTEST_REPLY = 2_000
"""Tokens. A call that can afford fewer would be cut off before its kernel is whole."""
LONGEST_WAIT_SECONDS = 120.0
_ESTIMATE_MARGIN = {True: 1.1, False: 1.4}


@dataclass(frozen=True)
class Quote:
    model: str
    max_tokens: int
    most_usd: float | None
    is_trimmed: bool = False
    """The cost limit has shortened the reply."""


@dataclass(frozen=True)
class _Flight:
    most_usd: float
    failures_before: int
    cancelled: threading.Event = field(default_factory=threading.Event)


class Caller:
    def __init__(
        self,
        store: SessionStore,
        database: Path,
        errands: Errands,
        stop: threading.Event,
        waits: Sequence[float],
    ) -> None:
        """`waits` has the seconds to wait after each failure in a row."""
        self.flights: dict[int, _Flight] = {}
        self._store = store
        self._database = database
        self._errands = errands
        self._stop = stop
        self._waits = waits
        self._failures = 0
        self._not_before = 0.0

    @property
    def is_backing_off(self) -> bool:
        return time.monotonic() < self._not_before

    def has_unheard_failure(self, history: History) -> bool:
        """A call stores its failure before the loop learns whether to retry, wait or stop."""
        return any(call.state == "dropped" and call.id in self.flights for call in history.calls)

    def quote(self, history: History, move: Move) -> Quote | None:
        """The longest reply that keeps the session under its cost limit, were every call in flight to run to
        its own limit. None when no call is affordable."""
        options, working_set = history.session.options, move.briefing.working_set
        assert options.model and working_set
        model = options.model.for_role(move.briefing.plan.role)
        if model.price is None:
            return Quote(model.name, model.max_tokens, None)
        # The prompt may be written to the cache, which is the dearest way to read it.
        prompt = Usage(cache_write=round(working_set.tokens * _ESTIMATE_MARGIN[working_set.calibrated]))
        tokens = model.max_tokens
        if model.max_cost is not None:
            spent = sum(call.cost_usd or 0.0 for call in history.calls if call.id not in self.flights)
            promised = sum(flight.most_usd for flight in self.flights.values())
            left = model.max_cost - spent - promised - model.price.cost(prompt)
            tokens = model.price.affordable_output(left, 0, tokens)
        if tokens < min(SHORTEST_REPLY, model.max_tokens):
            return None
        most = model.price.cost(prompt.model_copy(update={"output": tokens}))
        return Quote(model.name, tokens, most, tokens < model.max_tokens)

    def place(
        self,
        history: History,
        proposer: Proposer,
        move: Move,
        quote: Quote,
        on_failure: Callable[[KcopilotError], None] | None = None,
    ) -> None:
        """Without `on_failure`, a failure is retried by a later turn, or ends the session."""
        call = open_call(self._store, move.briefing)
        flight = self.flights[call.id] = _Flight(quote.most_usd or 0.0, self._failures)
        request = move.request.model_copy(update={"max_tokens": quote.max_tokens})

        def check() -> None:
            if self._stop.is_set():
                raise StoppedError
            if flight.cancelled.is_set():
                raise CancelledError

        def work() -> None:
            # Its own connection, so that the reply is safe however busy the loop is.
            with closing(SessionStore.open(self._database, self._store.id)) as store:
                options = history.session.options
                Exchange(store, Memory(store.db), options, move.briefing, call, check).conduct(
                    proposer, request
                )

        self._errands.start(work, lambda outcome: self._landed(call.id, outcome, on_failure))

    def cancel(self) -> bool:
        """Whether there was a call, or a wait for one, to cancel."""
        was_busy = bool(self.flights) or self.is_backing_off
        self._not_before = 0.0
        for flight in self.flights.values():
            flight.cancelled.set()
        return was_busy

    def _landed(
        self, call: int, outcome: Future[None], on_failure: Callable[[KcopilotError], None] | None
    ) -> None:
        flight, error = self.flights.pop(call), outcome.exception()
        if error is None:
            self._failures = 0
        elif on_failure and isinstance(error, KcopilotError):
            on_failure(error)
        elif isinstance(error, TransientError):
            self._back_off(error, flight)
        elif not isinstance(error, CancelledError):
            raise error

    def _back_off(self, error: TransientError, flight: _Flight) -> None:
        """A later turn asks again, with a fresh working set and a fresh look at the cost."""
        # Calls that were in flight together, and failed together, count as one failure.
        failures = min(flight.failures_before, self._failures)
        if failures == len(self._waits) or (error.retry_after or 0) > LONGEST_WAIT_SECONDS:
            self._failures = 0
            raise error
        self._failures = max(self._failures, failures + 1)
        seconds = self._waits[failures] if error.retry_after is None else error.retry_after
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        self._store.events.add("notice", f"{error.cause} Trying again in {seconds:g} s.")
