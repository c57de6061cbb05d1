"""Writes a candidate to the engineer's disk."""

import os
import shutil
import uuid
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.task import Task

_REMEDY = "Name another file with --out."


def check_destination(path: Path, task: Task, database: Path) -> Path:
    """The absolute path, refused before any work is done if writing there would fail or do harm."""
    path = Path(os.path.realpath(os.path.expanduser(path)))
    precious = {"the task file": task.path, "the database": database}
    for what, other in precious.items():
        if other and _is_same(path, Path(other)):
            raise UserError(f"Writing to {path} would overwrite {what}.", _REMEDY)
    _require_writable(path)
    return path


def write_candidate(path: Path, source: str) -> None:
    """All or nothing: a reader, a kill or a full disk never meets half a file."""
    _require_writable(path)
    draft = path.with_name(f".kcopilot-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            file.write(source)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise UserError(f"The kernel cannot be written to {path}: {error.strerror}.", _REMEDY) from None
    finally:
        draft.unlink(missing_ok=True)


def _require_writable(path: Path) -> None:
    exists = os.path.lexists(path)
    if not os.path.isdir(path.parent):
        why = "its folder does not exist"
    elif exists and not os.path.isfile(path):
        why = "it is not a plain file"
    elif not os.access(path.parent, os.W_OK) or (exists and not os.access(path, os.W_OK)):
        why = "it is read-only"
    else:
        return
    raise UserError(f"The kernel cannot be written to {path}: {why}.", _REMEDY)


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return str(path) == os.path.realpath(other)
