"""Keeps a session's history up to date, reading again only the rows that events say have changed."""

from kcopilot.agent.history import History
from kcopilot.store.sessions import SessionStore

_CHANGES_ATTEMPTS = ("attempt", "verdict")


class Follower:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self._known: History | None = None
        self._seen = 0

    def history(self) -> History:
        """Inside a transaction, call it before any write: it would remember one that is rolled back."""
        with self._store.reading():
            self._known = self._refreshed()
            self._seen = self._store.events.last_id()
        return self._known

    def _refreshed(self) -> History:
        known, events = self._known, self._store.events.after(self._seen) if self._known else []
        if known is None or any(event.kind == "opened" for event in events):
            return History.load(self._store)
        if not events:
            return known
        session, attempts, calls = self._store.session(), known.attempts, known.calls
        changed = (event.attempt for event in events if event.attempt and event.kind in _CHANGES_ATTEMPTS)
        if first := min(changed, default=None):
            attempts = attempts[: first - 1] + self._store.attempts.all(session.machine, first)
        if first := min((event.call for event in events if event.call), default=None):
            calls = [call for call in calls if call.id < first] + self._store.calls.all(first)
        return History(session, attempts, calls)
