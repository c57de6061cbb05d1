"""A session as one file: gzipped JSON. A file is data from a stranger, and is checked as such."""

import gzip
import hashlib
import json
import math
import zlib
from contextlib import closing
from pathlib import Path
from typing import Literal

from kcopilot.agent.commands import LIMITS, check_text
from kcopilot.agent.replay.copying import store_copy
from kcopilot.agent.replay.timeline import Timeline
from kcopilot.core.errors import UserError
from kcopilot.core.record import Record
from kcopilot.core.resources import knowledge_files
from kcopilot.core.session import Briefing, SessionOptions
from kcopilot.store.archive import FROM_FILE, session_from_file
from kcopilot.store.database import open_database, transaction
from kcopilot.store.sessions import SessionStore

SUFFIX = ".kcsession"
VERSION = 1
MAX_BYTES = 256 * 2**20
"""Unpacked."""
_ASK_AGAIN = "Save it again with `kcopilot replay SESSION --save FILE`."


class _SessionFile(Record):
    format: Literal["kcopilot-session"]
    version: int
    note: str = ""
    """What its maker says of it, such as who wrote the replies."""
    timeline: Timeline
    briefings: dict[int, Briefing]


def recordings() -> dict[str, Path]:
    """The sessions that ship with kcopilot, by name."""
    return knowledge_files("recordings", f"*{SUFFIX}")


def save_session(database: Path, session: int, path: Path, note: str = "") -> None:
    """It holds the task, the kernels, and every prompt and reply, but none of this machine's settings."""
    check_text(note, "note")
    with closing(SessionStore.open(database, session)) as store, store.reading():
        timeline = _portable(Timeline.load(store))
        briefings = {call.id: store.calls.briefing(call.id) for call in timeline.calls}
    saved = _SessionFile(
        format="kcopilot-session", version=VERSION, note=note, timeline=timeline, briefings=briefings
    )
    content = saved.model_dump_json().encode()
    if len(content) > MAX_BYTES:
        raise UserError(f"Session {session} is over {MAX_BYTES >> 20} MiB.", "Copy the database instead.")
    try:
        with path.open("xb") as file:
            file.write(gzip.compress(content, mtime=0))
    except FileExistsError:
        raise UserError(f"{path} exists, and was left as it is.", "Name another file.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", "Name another file.") from None


def open_session_file(database: Path, path: Path) -> int:
    """Adds the session to the database, unless the same file was opened before, and returns its id."""
    content = _unpack(path)
    saved, digest = _parse(content, path), hashlib.sha256(content).hexdigest()
    timeline = _portable(saved.timeline)
    with closing(open_database(database)) as db, transaction(db):
        if known := session_from_file(db, digest):
            return known
        options = timeline.session.options
        if saved.note:
            options = options.model_copy(update={"why": saved.note})
        copy = store_copy(db, timeline, saved.briefings.__getitem__, options)
        copy.events.add(
            "notice",
            f"Opened from {path.name.encode(errors='replace').decode()}. {saved.note}".strip(),
            attempt=None,
            call=None,
            **{FROM_FILE: digest},
        )
        status = timeline.session.status
        copy.set_status("paused" if status == "running" else status, timeline.session.reason)
        return copy.id


def _portable(timeline: Timeline) -> Timeline:
    """Without what would let a file choose where kernels are written, imports are read or a key is sent."""
    session = timeline.session
    options: SessionOptions = session.options.model_copy(update={"out": None, "auto_approve": False})
    if options.model or options.proposer == "claude":
        why = f"The model {options.model.name} wrote the kernels." if options.model else options.why
        options = options.model_copy(update={"proposer": "external", "model": None, "why": why})
    task = session.task.model_copy(update={"path": None})
    return timeline.model_copy(
        update={"session": session.model_copy(update={"task": task, "options": options})}
    )


def _unpack(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a saved session, or was cut short.", _ASK_AGAIN) from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} unpacks to over {MAX_BYTES >> 20} MiB.", "Copy its database instead.")
    return content


def _parse(content: bytes, path: Path) -> _SessionFile:
    try:
        values = json.loads(content)
        if values["version"] > VERSION:
            raise UserError(f"{path} was saved by a newer kcopilot.", "Upgrade kcopilot.")
        saved = _SessionFile.model_validate_json(content)
        _check_links(saved)
        # Events carry loose data, which must be what looking back expects.
        saved.timeline.moments()
        saved.timeline.until(0)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UserError(f"{path} is not a saved session, or is damaged.", _ASK_AGAIN) from None
    return saved


def _check_links(saved: _SessionFile) -> None:
    timeline = saved.timeline
    calls = {call.id for call in timeline.calls}
    count = len(timeline.results[-1].attempts)
    sound = len(calls) == len(timeline.calls) and calls <= saved.briefings.keys()
    sound &= bool(timeline.session.spec and timeline.session.machine) or not calls
    # A fork's cost limit counts these.
    sound &= all(0 <= (call.cost_usd or 0) < math.inf for call in timeline.calls)
    for judged in timeline.results:
        sound &= [attempt.number for attempt in judged.attempts] == list(range(1, count + 1))
        for attempt in judged.attempts:
            earlier = (number for number in (attempt.parent, attempt.repairs) if number is not None)
            sound &= attempt.call in calls and all(0 < number < attempt.number for number in earlier)
    for event in timeline.events:
        sound &= event.attempt is None or 0 < event.attempt <= count
        if event.kind == "status":
            timeline.session.model_validate(dict(timeline.session) | {"status": event.data["status"]})
        limits = event.data.get("was", {})
        sound &= all(name in LIMITS and isinstance(value, int) for name, value in limits.items())
        if "before" in event.data:
            attempt = timeline.results[-1].attempts[(event.attempt or 0) - 1]
            sound &= event.data["before"].keys() == {"evaluation", "promoted"}
            attempt.model_validate(dict(attempt) | event.data["before"])
    if not sound:
        raise ValueError("Its rows do not fit together.")
