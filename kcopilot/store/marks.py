"""Memory's bookkeeping: a few named values, and the samples that calibrate token counts."""

from sqlite_utils import Database


class Marks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM memory_marks WHERE name = ?", [name]).fetchone()
        return str(row[0]) if row else None

    def set(self, name: str, value: str) -> None:
        if self.get(name) != value:
            self._db.execute("REPLACE INTO memory_marks VALUES (?, ?)", [name, value])
            self.touch()

    def revision(self) -> int:
        return int(self.get("revision") or 0)

    def touch(self) -> None:
        """Tell those who poll `revision` that memory has changed."""
        self._db.execute(
            "INSERT INTO memory_marks VALUES ('revision', 1) ON CONFLICT DO UPDATE SET value = value + 1"
        )


class TokenSamples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, model: str, estimated: int, reported: int) -> None:
        self._db.execute(
            "INSERT INTO token_samples (model, estimated, reported) VALUES (?, ?, ?)",
            [model, estimated, reported],
        )

    def latest_ratios(self, model: str, count: int) -> list[float]:
        """Reported over estimated."""
        rows = self._db.execute(
            """SELECT 1.0 * reported / estimated FROM token_samples
               WHERE model = ? ORDER BY number DESC LIMIT ?""",
            [model, count],
        )
        return [ratio for (ratio,) in rows]
