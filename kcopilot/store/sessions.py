"""Every query about sessions. `SessionStore` is one session's rows, on the calling thread's connection."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlite_utils import Database

from kcopilot.core.errors import UserError
from kcopilot.core.session import Session, SessionOptions, SessionStatus, SessionSummary
from kcopilot.core.task import Machine, Task, TaskSpec
from kcopilot.store.attempts import Attempts
from kcopilot.store.calls import Calls
from kcopilot.store.database import open_database, transaction
from kcopilot.store.journal import Commands, Events
from kcopilot.store.rows import insert, select

StoreError = sqlite3.Error
"""A full disk, a damaged file, or a lock that outlasts the wait."""

_LARGEST_ID = 2**63 - 1
_RECENT_CALLS = 200


class SessionStore:
    def __init__(self, db: Database, session: int) -> None:
        self.db = db
        self.id = session
        self.attempts = Attempts(db, session)
        self.calls = Calls(db, session)
        self.events = Events(db, session)
        self.commands = Commands(db, session)

    @classmethod
    def open(cls, path: Path, session: int) -> "SessionStore":
        """A connection of its own to a session that exists."""
        store = cls(open_database(path), session)
        try:
            store.session()
        except BaseException:
            store.close()
            raise
        return store

    def close(self) -> None:
        self.db.close()

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.db)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The reads inside see one moment, and block no writer."""
        if self.db.conn.in_transaction:
            yield
            return
        self.db.conn.execute("BEGIN")
        try:
            yield
        finally:
            self.db.conn.rollback()

    def session(self) -> Session:
        if 0 < self.id <= _LARGEST_ID:
            query = "SELECT id, task, options, status, reason, machine, spec FROM sessions WHERE id = ?"
            for row in select(self.db, query, [self.id], as_json=("task", "options", "machine", "spec")):
                return Session(**row)
        raise UserError(f"There is no session {self.id}.", "`kcopilot sessions` lists them.")

    def set_status(self, status: SessionStatus, reason: str | None = None) -> None:
        """Records the change as an event too."""
        with self.transaction():
            changed = self.db.execute(
                "UPDATE sessions SET status = :status, reason = :reason"
                " WHERE id = :id AND (status != :status OR reason IS NOT :reason)",
                {"status": status, "reason": reason, "id": self.id},
            )
            if changed.rowcount:
                self.events.add("status", reason or "", status=status)

    def set_options(self, options: SessionOptions) -> None:
        self.db.execute("UPDATE sessions SET options = ? WHERE id = ?", [options.model_dump_json(), self.id])

    def set_machine(self, machine: Machine, spec: TaskSpec) -> None:
        self.db.execute(
            "UPDATE sessions SET machine = ?, spec = ? WHERE id = ?",
            [machine.model_dump_json(), spec.model_dump_json(), self.id],
        )

    def seconds_run(self) -> float:
        """The time for which it has been running, as opposed to paused or waiting."""
        return float(self.db.execute("SELECT seconds FROM sessions WHERE id = ?", [self.id]).fetchone()[0])

    def add_seconds(self, seconds: float) -> None:
        self.db.execute("UPDATE sessions SET seconds = seconds + ? WHERE id = ?", [seconds, self.id])

    def restart_clock(self) -> None:
        self.db.execute("UPDATE sessions SET seconds = 0 WHERE id = ?", [self.id])

    def is_reviewed_elsewhere(self) -> bool:
        """Whether another session's critics are part of the way through a review of this GPU's steps.

        Only recent calls count, so that a session abandoned in mid-review does not hold up others for ever.
        """
        query = """
            WITH recent AS (
                SELECT max(id), session, state, json_extract(plan, '$.role') AS role FROM calls
                WHERE id > (SELECT max(id) FROM calls) - :recent AND session != :id AND state != 'dropped'
                    AND json_extract(plan, '$.role') LIKE '%critic'
                GROUP BY session
            )
            SELECT 1 FROM recent JOIN sessions AS other ON other.id = session
                JOIN sessions AS own ON own.id = :id
            WHERE other.status IN ('running', 'waiting') AND state != 'wasted'
                AND NOT (state = 'used' AND role = 'update_critic')
                AND json_extract(other.machine, '$.source', '$.gpu.name')
                    = json_extract(own.machine, '$.source', '$.gpu.name')
        """
        return self.db.execute(query, {"id": self.id, "recent": _RECENT_CALLS}).fetchone() is not None

    def discard(self) -> None:
        """Removes a session that never got started. Its id is not used again."""
        self.db.execute("DELETE FROM sessions WHERE id = ?", [self.id])


def create_session(db: Database, task: Task, options: SessionOptions) -> int:
    row = {"created_at": time.time(), "task_name": task.name, "task": task, "options": options}
    return insert(db, "sessions", row | {"status": "running"})


def list_sessions(db: Database) -> list[SessionSummary]:
    """Oldest first."""
    query = (
        "SELECT id, task_name AS task, status, created_at, machine,"
        " json_extract(options, '$.proposer') AS proposer,"
        " (SELECT count(*) FROM attempts WHERE session = sessions.id) AS attempts"
        " FROM sessions ORDER BY id"
    )
    summaries = []
    for row in select(db, query, as_json=("machine",)):
        machine = row.pop("machine")
        best = Attempts(db, row["id"]).best_timing(Machine(**machine)) if machine else None
        summaries.append(SessionSummary(**row, best=best))
    return summaries
