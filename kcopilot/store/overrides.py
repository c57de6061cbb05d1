"""What the engineer has decided about each entry, and the journal that lets them take it back."""

import json
from typing import Literal, NamedTuple

from sqlite_utils import Database

from kcopilot.store.marks import Marks

EVERYWHERE = 0

Slot = Literal["status", "words", "edit"] | int
"""An entry's status, its override in one session or `EVERYWHERE`, or what an edit changes."""


class Change(NamedTuple):
    slot: Slot
    before: str | None
    after: str | None


class Deed(NamedTuple):
    number: int
    session: int | None
    action: str
    entry: str
    changes: list[Change]


class OverrideStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def slots(self, entry_id: str) -> dict[Slot, str]:
        rows = self._db.execute(
            """SELECT 'status', status FROM entries WHERE id = :id
               UNION ALL SELECT session, value FROM overrides WHERE entry = :id""",
            {"id": entry_id},
        )
        return dict(rows)

    def write(self, entry_id: str, slot: Slot, value: str | None) -> None:
        if slot == "status":
            self._db.execute("UPDATE entries SET status = ? WHERE id = ?", [value, entry_id])
        elif value is None:
            self._db.execute("DELETE FROM overrides WHERE entry = ? AND session = ?", [entry_id, slot])
        else:
            self._db.execute("REPLACE INTO overrides VALUES (?, ?, ?)", [entry_id, slot, value])
        Marks(self._db).touch()

    def record(self, session: int | None, action: str, entry_id: str, changes: list[Change]) -> None:
        self._db.execute(
            "INSERT INTO memory_actions (session, action, entry, changes) VALUES (?, ?, ?, ?)",
            [session, action, entry_id, json.dumps(changes)],
        )

    def was_approved(self, entry_id: str) -> bool:
        """By the engineer, as opposed to automatically."""
        query = "SELECT 1 FROM memory_actions WHERE entry = ? AND action = 'approve' AND NOT undone"
        return self._db.execute(query, [entry_id]).fetchone() is not None

    def take_latest(self, session: int | None) -> Deed | None:
        """Mark the latest standing action as undone. With a session, those of others are passed over."""
        rows = self._db.execute(
            """UPDATE memory_actions SET undone = 1 WHERE number = (
                   SELECT max(number) FROM memory_actions
                   WHERE NOT undone AND (:session IS NULL OR coalesce(session, :session) = :session))
               RETURNING number, session, action, entry, changes""",
            {"session": session},
        ).fetchall()
        for number, scope, action, entry, changes in rows:
            return Deed(number, scope, action, entry, [Change(*change) for change in json.loads(changes)])
        return None
