"""The queries behind copies of a session: forks, and sessions opened from a file."""

from sqlite_utils import Database

from kcopilot.core.session import Event
from kcopilot.store.marks import Marks
from kcopilot.store.rows import insert

FROM_FILE = "from_file"
"""The key, in the data of a notice, of the digest of the file that a session came from."""


def restore_event(db: Database, session: int, event: Event) -> None:
    """It keeps its time, and gets a new id."""
    insert(db, "events", event.model_dump(mode="json", exclude={"id"}) | {"session": session})


def session_from_file(db: Database, digest: str) -> int | None:
    query = "SELECT min(session) FROM events WHERE kind = 'notice' AND json_extract(data, ?) = ?"
    session: int | None = db.execute(query, [f"$.{FROM_FILE}", digest]).fetchone()[0]
    return session


def copy_overrides(db: Database, original: int, copy: int) -> None:
    """A session's pins and evictions, but for those of its own notes."""
    db.execute(
        "INSERT INTO overrides SELECT entry, :copy, value FROM overrides JOIN entries ON entries.id = entry"
        " WHERE overrides.session = :original AND entries.session IS NULL",
        {"original": original, "copy": copy},
    )
    Marks(db).touch()
