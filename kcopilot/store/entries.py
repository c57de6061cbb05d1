"""Memory entries: writing them, and reading them as one session sees them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlite_utils import Database

from kcopilot.core.memory import Entry, Kind, Ledger, Status
from kcopilot.store.marks import Marks
from kcopilot.store.search import match_all

# A session's own override hides the one that holds everywhere. A pin counts only on an active entry.
_OVERRIDE = """CASE coalesce(mine.value, everywhere.value)
    WHEN 'evicted' THEN 'evicted' WHEN 'pinned' THEN iif(e.status = 'active', 'pinned', NULL) END"""
_OVERRIDES = """
    LEFT JOIN overrides mine ON mine.entry = e.id AND mine.session = :session
    LEFT JOIN overrides everywhere ON everywhere.entry = e.id AND everywhere.session = 0"""
_SELECT = f"""
    SELECT e.id, e.kind, e.title, e.text, e.status, {_OVERRIDE} AS override, e.tokens, e.origin,
        e.language, e.gpu, e.toolchain, e.session, e.evidence, e.data, e.shown, e.used, e.helped,
        e.tokens_spent, e.retired, e.toolchain != :toolchain AS outdated
    FROM entries e {_OVERRIDES}"""
_LAST_CHARACTER = "\U0010ffff"
_LISTED = "(NOT e.retired OR override IS NOT NULL)"
_LISTING_ORDER = """
    CASE WHEN e.status = 'proposed' THEN 0 WHEN override = 'pinned' THEN 1 WHEN override = 'evicted' THEN 2
         WHEN e.status = 'rejected' THEN 6 WHEN e.kind = 'doc' THEN 5 WHEN e.kind = 'skill' THEN 4 ELSE 3 END,
    iif(e.collection IS NULL, -e.number, e.number)"""


class EntryStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._marks = Marks(db)

    def get(self, entry_id: str, session: int | None = None) -> Entry | None:
        return next(iter(self._select("WHERE e.id = :id", session, id=entry_id)), None)

    def numbered(self, numbers: Sequence[int], session: int | None) -> list[Entry]:
        """The entries at these places of the search index, in the same order."""
        clause = "JOIN json_each(:numbers) wanted ON wanted.value = e.number ORDER BY wanted.key"
        return self._select(clause, session, numbers=json.dumps(numbers))

    def approved(self, numbers: Sequence[int], session: int | None, limit: int) -> list[Entry]:
        """The first of these that are active."""
        rows = self._db.execute(
            """SELECT number FROM json_each(?) wanted CROSS JOIN entries ON number = wanted.value
               WHERE status = 'active' LIMIT ?""",
            [json.dumps(numbers), limit],
        )
        return self.numbered([number for (number,) in rows], session)

    def overridden(self, session: int | None) -> list[Entry]:
        """Pinned and evicted entries."""
        clause = """WHERE e.id IN (SELECT entry FROM overrides WHERE session IN (0, :session))
            AND override IS NOT NULL ORDER BY e.number"""
        return self._select(clause, session)

    def of_session(self, session: int) -> list[Entry]:
        """Entries that apply to this session alone."""
        return self._select("WHERE e.session = :session ORDER BY e.number", session)

    def skills(self, session: int | None) -> list[Entry]:
        return self._select(f"WHERE e.kind = 'skill' AND {_LISTED} ORDER BY e.number", session)

    def listing(
        self,
        session: int | None,
        *,
        words: str = "",
        terms: Collection[str] = (),
        kind: Kind | None = None,
        status: Status | None = None,
        limit: int | None = None,
    ) -> list[Entry]:
        """Proposals, pins, evictions, then the rest. A match has all `terms`, or `words` in its name."""
        conditions = [
            _LISTED,
            "(:session = 0 OR coalesce(e.session, :session) = :session OR override NOTNULL)",
        ]
        if kind:
            conditions.append("e.kind = :kind")
        if status:
            conditions.append("e.status = :status")
        if words:
            indexed = "e.number IN (SELECT rowid FROM entry_search WHERE entry_search MATCH :terms)"
            named = "instr(lower(e.title || ' ' || e.id), lower(:words))"
            conditions.append(f"({named} OR {indexed})" if terms else named)
        clause = f"WHERE {' AND '.join(conditions)} ORDER BY {_LISTING_ORDER} LIMIT :limit"
        values = {"kind": kind, "status": status, "words": words, "terms": match_all(terms)}
        return self._select(clause, session, limit=-1 if limit is None else limit, **values)

    def collection(self, name: str) -> list[Entry]:
        """What the last reading of a source gave."""
        return self._select("WHERE e.collection = :name AND NOT e.retired", None, name=name)

    def collection_of(self, entry_id: str) -> str | None:
        row = self._db.execute("SELECT collection FROM entries WHERE id = ?", [entry_id]).fetchone()
        return str(row[0]) if row and row[0] else None

    def collections(self, prefix: str) -> list[str]:
        rows = self._db.execute(
            """SELECT DISTINCT collection FROM entries
               WHERE collection >= ? AND collection < ? AND NOT retired""",
            [prefix, prefix + _LAST_CHARACTER],
        )
        return [name for (name,) in rows]

    def ids_beginning(self, prefix: str, limit: int = 500) -> list[str]:
        rows = self._db.execute(
            "SELECT id FROM entries WHERE id >= ? AND id < ? LIMIT ?",
            [prefix, prefix + _LAST_CHARACTER, limit],
        )
        return [entry_id for (entry_id,) in rows]

    def put(self, entry: Entry, terms: Iterable[str], collection: str | None = None) -> None:
        """Add an entry, or replace its content. The status, overrides and ledger of an existing one stay."""
        content = {
            "kind": entry.kind,
            "title": entry.title,
            "text": entry.text,
            "tokens": entry.tokens,
            "origin": entry.origin,
            "evidence": json.dumps(entry.evidence),
            "data": json.dumps(entry.data),
            "collection": collection,
            "retired": False,
        } | entry.scope.model_dump()
        [(number,)] = self._db.execute(
            f"""INSERT INTO entries (id, status, {", ".join(content)})
                VALUES (:id, :status, {", ".join(f":{column}" for column in content)})
                ON CONFLICT (id) DO UPDATE SET {", ".join(f"{column} = :{column}" for column in content)}
                RETURNING number""",
            content | {"id": entry.id, "status": entry.status},
        ).fetchall()
        self._db.execute("REPLACE INTO entry_search (rowid, terms) VALUES (?, ?)", [number, " ".join(terms)])
        self._marks.touch()

    def retire(self, entry_id: str) -> None:
        """Take an entry out of searches and lists. It keeps its row, and `put` brings it back."""
        self._db.execute("UPDATE entries SET retired = 1 WHERE id = ?", [entry_id])
        self._db.execute(
            "DELETE FROM entry_search WHERE rowid = (SELECT number FROM entries WHERE id = ?)", [entry_id]
        )
        self._marks.touch()

    def add_to_ledgers(self, amounts: Mapping[str, Ledger]) -> None:
        for entry_id, amount in amounts.items():
            self._db.execute(
                """UPDATE entries SET shown = shown + :shown, used = used + :used, helped = helped + :helped,
                    tokens_spent = tokens_spent + :tokens_spent WHERE id = :id""",
                amount.model_dump() | {"id": entry_id},
            )
        if amounts:
            self._marks.touch()

    def _select(self, clause: str, session: int | None, **values: Any) -> list[Entry]:
        values |= {"session": session or 0, "toolchain": self._marks.get("toolchain")}
        cursor = self._db.execute(f"{_SELECT} {clause}", values)
        columns = tuple(column[0] for column in cursor.description)
        return [_entry(columns, row) for row in cursor]


@lru_cache(maxsize=2048)
def _entry(columns: tuple[str, ...], values: tuple[Any, ...]) -> Entry:
    """Cached by the whole row, so never out of date: every step reads the same skills and pins again."""
    row = dict(zip(columns, values, strict=True))
    decoded = {name: json.loads(row[name]) for name in ("evidence", "data")}
    stale = bool(row["retired"] or row["outdated"])
    return Entry.model_validate(row | decoded | {"scope": row, "ledger": row, "stale": stale})
