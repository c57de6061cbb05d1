"""Opens kcopilot's SQLite file, and refuses any other without touching it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from kcopilot.core.errors import UserError
from kcopilot.store.migrations import MIGRATIONS

APPLICATION_ID = int.from_bytes(b"kcop", "big")
BUSY_SECONDS = 30.0
_ELSEWHERE = "Name another file with --db or KCOPILOT_DB."


def open_database(path: Path) -> Database:
    """A connection for the calling thread, with the schema brought up to date."""
    _require_writable(path)
    try:
        db = Database(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None))
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    except sqlite3.Error as error:
        raise UserError(f"The database {path} cannot be used: {error}.", _ELSEWHERE) from None
    return db


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing; nests. The write lock is taken first, so that a second writer waits its turn."""
    if db.conn.in_transaction:
        with db.atomic():
            yield
        return
    db.conn.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.conn.commit()
    except BaseException:
        db.conn.rollback()
        raise


def _require_writable(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The folder of the database {path} cannot be made: {error.strerror}.", _ELSEWHERE
        ) from None
    if os.path.isdir(path):
        raise UserError(f"The database {path} is a folder.", _ELSEWHERE)
    # The write-ahead log lives beside the file, so the folder must be writable too.
    for place in (path.parent, path):
        if os.path.exists(place) and not os.access(place, os.W_OK):
            raise UserError(f"The database cannot be written: {place} is read-only.", _ELSEWHERE)


def _prepare(db: Database, path: Path) -> None:
    if _version(db, path) < len(MIGRATIONS):
        with transaction(db):
            # Asked again under the lock: another process may have migrated meanwhile.
            for migrate in MIGRATIONS[_version(db, path) :]:
                migrate(db)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    _enable_wal(db)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA foreign_keys = ON")


def _version(db: Database, path: Path) -> int:
    owner, version, objects = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or objects):
        raise UserError(f"{path} is another program's database, and was left as it is.", _ELSEWHERE)
    if version > len(MIGRATIONS):
        raise UserError(f"The database {path} was written by a newer kcopilot.", "Upgrade kcopilot.")
    return int(version)


def _enable_wal(db: Database) -> None:
    # SQLite does not apply the busy timeout to a change of journal mode.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
