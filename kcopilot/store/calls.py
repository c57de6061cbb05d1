"""A session's requests to proposers, with their prompts and replies."""

from sqlite_utils import Database

from kcopilot.core.session import Briefing, Call
from kcopilot.store.rows import encode, insert, select

_OUTCOME = ("state", "reply", "recipe", "note", "usage", "cost_usd")


class Calls:
    def __init__(self, db: Database, session: int) -> None:
        self._db = db
        self._session = session

    def open(self, briefing: Briefing) -> Call:
        query = "SELECT coalesce(max(number), 0) + 1 FROM calls WHERE session = ?"
        (number,) = self._db.execute(query, [self._session]).fetchone()
        row = {"number": number, "plan": briefing.plan, "state": "open"}
        return Call(
            id=insert(self._db, "calls", row | {"session": self._session, "briefing": briefing}), **row
        )

    def update(self, call: Call, **changes: object) -> Call:
        """Changes the outcome of a call and returns it as it now is."""
        call = call.model_copy(update=changes)
        assignments = ", ".join(f"{name} = ?" for name in _OUTCOME)
        values = [encode(getattr(call, name)) for name in _OUTCOME]
        self._db.execute(f"UPDATE calls SET {assignments} WHERE id = ?", [*values, call.id])
        return call

    def all(self, first: int = 0) -> list[Call]:
        """Those with an id of `first` and up, oldest first."""
        columns = ", ".join(("id", "number", "plan", *_OUTCOME))
        query = f"SELECT {columns} FROM calls WHERE session = ? AND id >= ? ORDER BY id"
        rows = select(self._db, query, [self._session, first], as_json=("plan", "recipe", "usage"))
        return [Call(**row) for row in rows]

    def briefing(self, call: int) -> Briefing:
        (stored,) = self._db.execute("SELECT briefing FROM calls WHERE id = ?", [call]).fetchone()
        return Briefing.model_validate_json(stored)
