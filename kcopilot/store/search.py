"""The FTS5 index of entries. Terms are always quoted, so no text can become query syntax."""

import json
from collections.abc import Collection, Iterable, Mapping

from sqlite_utils import Database


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


def match_all(terms: Iterable[str]) -> str:
    return " AND ".join(map(_quoted, terms))


class SearchIndex:
    def __init__(self, db: Database) -> None:
        self._db = db

    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(number), 0) FROM entries").fetchone()[0])

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many entries hold each term. Terms that none holds are absent."""
        rows = self._db.execute(
            "SELECT term, doc FROM json_each(?) wanted CROSS JOIN entry_vocabulary ON term = wanted.value",
            [json.dumps(list(terms))],
        )
        return dict(rows)

    def ranked(self, weights: Mapping[str, float], limit: int, depth: int) -> list[int]:
        """Entry numbers by the summed weight of the terms they hold, best first, then newest first.

        Each term votes for its `depth` newest entries at most. FTS5's own `bm25()` is not used: it scores
        every match in turn, which takes ten times as long as adding the posting lists up as arrays.
        """
        import numpy as np  # Not needed before the first frame.

        postings = {term: np.fromstring(self._postings(term, depth), np.int64, sep=",") for term in weights}
        # Sized last, since another process may add entries between the queries.
        scores = np.zeros(self.size() + 1)
        for term, numbers in postings.items():
            scores[numbers] += weights[term]
        found = np.flatnonzero(scores)[::-1]
        return [int(number) for number in found[np.argsort(-scores[found], kind="stable")[:limit]]]

    def newest(self, term: str, limit: int) -> list[int]:
        return [int(number) for number in self._postings(term, limit).split(",") if number]

    def terms(self, ids: Collection[str]) -> dict[str, list[str]]:
        """What these entries are indexed under. Retired ones are absent."""
        rows = self._db.execute(
            """SELECT e.id, terms FROM json_each(?) wanted CROSS JOIN entries e ON e.id = wanted.value
               CROSS JOIN entry_search ON entry_search.rowid = e.number""",
            [json.dumps(list(ids))],
        )
        return {entry_id: terms.split() for entry_id, terms in rows}

    def _postings(self, term: str, depth: int) -> str:
        [(numbers,)] = self._db.execute(
            """SELECT group_concat(rowid) FROM (
                   SELECT rowid FROM entry_search WHERE entry_search MATCH ? ORDER BY rowid DESC LIMIT ?)""",
            [_quoted(term), depth],
        )
        return str(numbers or "")
