"""Adds the engineer's own documents. An id comes from the file and the heading, so adding again updates."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Scope
from kcopilot.core.textfile import read_text
from kcopilot.memory.catalogue import (
    Report,
    digest,
    make_id,
    new_entry,
    one_line,
    plain,
    replace_collection,
    slug,
)
from kcopilot.memory.documents import FORMATS, passages
from kcopilot.store.memory import MemoryStore

MAX_FILES = 20_000
MAX_TOTAL_BYTES = 256 * 2**20
FILE = "file:"

_MAX_NAMES_SEEN = 300_000
_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_NARROW = "Add the folders that matter, one at a time."
_KINDS = "Markdown, reST, text, HTML, Python or CUDA"

Track = Callable[[list[Path]], Iterable[Path]]


def ingest(store: MemoryStore, path: Path, track: Track = iter) -> Report:
    """In a folder, a file that cannot be read is reported and keeps what it gave before.

    Each file is a transaction of its own, so sessions are not kept waiting and an interruption loses little.
    """
    root, report = Path(os.path.realpath(path)), Report()
    if not os.path.isdir(root):
        _require_document(path)
        entries = _entries(root)
        if not entries and not store.entries.collection(_collection(root)):
            raise UserError(f"The document {path} has no text in it.", "Name another file.")
        replace_collection(store, _collection(root), entries, report)
        return report

    files = _documents(root, report)
    known = set(store.entries.collections(_collection(root).rstrip(os.sep) + os.sep))
    if not files and not known:
        raise UserError(f"The folder {path} holds no {_KINDS} files that can be read.", "Check the path.")
    for file in track(files):
        try:
            replace_collection(store, _collection(file), _entries(file), report)
        except UserError as error:
            report.skipped.append(error.cause)
    for name in sorted(known - set(map(_collection, files))):
        if not os.path.exists(name.removeprefix(FILE)):
            replace_collection(store, name, [], report)
    return report


def _require_document(path: Path) -> None:
    if not os.path.exists(path):
        raise UserError(f"There is no file or folder {path}.", "Check the path.")
    if not path.is_file() or (path.suffix and path.suffix.lower() not in FORMATS):
        raise UserError(f"{path} is not a {_KINDS} file.", f"Convert it to one of: {' '.join(FORMATS)}.")


def _documents(root: Path, report: Report) -> list[Path]:
    files, size = [], 0
    for seen, path in enumerate(_walk(root, report)):
        if path.suffix.lower() in FORMATS and os.path.isfile(path):
            files.append(path)
            size += path.stat().st_size
        if len(files) > MAX_FILES or seen > _MAX_NAMES_SEEN:
            raise UserError(
                f"The folder {root} has too many files: the limit is {MAX_FILES} documents.", _NARROW
            )
        if size > MAX_TOTAL_BYTES:
            raise UserError(
                f"The documents in {root} are over the limit of {MAX_TOTAL_BYTES >> 20} MiB.", _NARROW
            )
    return files


def _walk(root: Path, report: Report) -> Iterator[Path]:
    """Hidden names are passed over, and links to folders are not followed."""

    def skip(error: OSError) -> None:
        report.skipped.append(f"The folder {error.filename} cannot be read: {error.strerror}.")

    for folder, subfolders, names in os.walk(root, onerror=skip):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _SKIPPED_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def _collection(path: Path) -> str:
    return FILE + os.fsencode(path).decode(errors="backslashreplace")


def _entries(path: Path) -> list[Entry]:
    form = FORMATS.get(path.suffix.lower(), "text")
    text = unicodedata.normalize("NFC", plain(read_text(path, "document")))
    name = one_line(unicodedata.normalize("NFC", path.name), 40)
    seen: Counter[str] = Counter()
    entries = []
    for passage in passages(text, form):
        heading = one_line(passage.heading, 66)
        seen[heading] += 1
        place = digest(_collection(path), heading, seen[heading], length=8)
        title = f"{name}: {heading}" if heading else name
        entries.append(
            new_entry(
                make_id("doc", slug(path.stem, 20), slug(heading, 24), place),
                "doc",
                f"{title} ({passage.part}/{passage.parts})" if passage.parts > 1 else title,
                passage.text,
                origin=_collection(path),
                scope=Scope(language="cuda" if form == "cuda" else None),
            )
        )
    return entries
