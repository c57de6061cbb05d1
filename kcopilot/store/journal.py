"""What passes between a session's driver and its front ends: events one way, commands the other."""

import time
from typing import Any

from sqlite_utils import Database

from kcopilot.core.session import Command, Event, EventKind
from kcopilot.store.rows import insert, select


class Events:
    def __init__(self, db: Database, session: int) -> None:
        self._db = db
        self._session = session

    def add(
        self,
        kind: EventKind,
        text: str = "",
        *,
        attempt: int | None = None,
        call: int | None = None,
        **data: Any,
    ) -> None:
        row = {"kind": kind, "text": text, "attempt": attempt, "call": call, "data": data}
        insert(self._db, "events", row | {"session": self._session, "at": time.time()})

    def after(self, event: int, limit: int | None = None) -> list[Event]:
        query = "SELECT * FROM events WHERE session = ? AND id > ? ORDER BY id LIMIT ?"
        rows = select(self._db, query, [self._session, event, limit or -1], as_json=("data",))
        return [Event(**row) for row in rows]

    def last_id(self) -> int:
        (last,) = self._db.execute("SELECT max(id) FROM events WHERE session = ?", [self._session]).fetchone()
        return int(last or 0)


class Commands:
    def __init__(self, db: Database, session: int) -> None:
        self._db = db
        self._session = session

    def add(self, command: Command) -> None:
        insert(self._db, "commands", command.model_dump() | {"session": self._session, "at": time.time()})

    def pending(self) -> dict[int, Command]:
        """By id, oldest first."""
        query = "SELECT id, kind, value, text FROM commands WHERE session = ? AND obeyed = 0 ORDER BY id"
        return {row.pop("id"): Command(**row) for row in select(self._db, query, [self._session])}

    def mark_obeyed(self, command: int) -> None:
        self._db.execute("UPDATE commands SET obeyed = 1 WHERE id = ?", [command])
