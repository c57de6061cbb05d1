"""Gains by the way in which a skill was applied."""

from sqlite_utils import Database

_STATEMENTS = [
    """CREATE TABLE way_gains (
        entry TEXT NOT NULL,  -- of the trained set; empty for what was learned here
        source TEXT NOT NULL,
        gpu TEXT NOT NULL,
        kind TEXT NOT NULL,
        skill TEXT NOT NULL,
        way TEXT NOT NULL,
        trials INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        log_gain REAL NOT NULL,
        log_upside REAL NOT NULL,
        PRIMARY KEY (entry, source, gpu, skill, way, kind)
    )""",
    "ALTER TABLE replay_buffer ADD COLUMN way TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE replay_buffer ADD COLUMN share REAL NOT NULL DEFAULT 1",
]


def migrate(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
