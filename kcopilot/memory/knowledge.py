"""Loads what kcopilot knows from the start: `knowledge/` (skills, notes, gains), and Triton's docstrings."""

import re
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kcopilot import __version__
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Kind, Scope
from kcopilot.core.resources import knowledge_files
from kcopilot.core.textfile import read_text
from kcopilot.memory.catalogue import Report, digest, make_id, new_entry, plain, replace_collection, slug
from kcopilot.memory.details import CheckedDetails, first_problem
from kcopilot.memory.trained import GainSet
from kcopilot.memory.yamltext import load_yaml
from kcopilot.store.memory import MemoryStore

KNOWLEDGE, DOCSTRINGS = "knowledge", "docstrings"
_FOLDERS: dict[str, Kind] = {"skills": "skill", "notes": "doc"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_REMEDY = "Correct the file or remove it; docs/memory.md describes the format."


def sync_knowledge(store: MemoryStore) -> None:
    files = [
        (kind, path)
        for folder, kind in _FOLDERS.items()
        for path in knowledge_files(folder, "*.md").values()
        if path.is_file() and not path.name.startswith(".")
    ]
    gain_files = [path for path in knowledge_files("gains", "[!.]*.yaml").values() if path.is_file()]
    paths = [path for _, path in files] + gain_files
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
    fingerprint = digest(__version__, stamps, length=32)
    if store.marks.get(KNOWLEDGE) == fingerprint:
        return
    entries: dict[str, Entry] = {}
    for kind, path in files:
        entry = _read_entry(kind, path)
        if entries.setdefault(entry.id, entry) is not entry:
            raise UserError(f"The note {path} has the name of a skill.", "Rename one of them.")
    trained = {entry_id: gains for path in gain_files for entry_id, gains in _read_gains(path).items()}
    entries |= {entry_id: gains.entry(KNOWLEDGE, "active", entry_id) for entry_id, gains in trained.items()}
    with store.transaction():
        replace_collection(store, KNOWLEDGE, entries.values(), Report())
        for entry_id, gains in trained.items():
            gains.store_under(store, entry_id)
        store.marks.set(KNOWLEDGE, fingerprint)


def _read_gains(path: Path) -> dict[str, GainSet]:
    """The gains of an exported memory. Their ids follow the file, so an eviction outlasts new figures."""
    value = load_yaml(read_text(path, "knowledge file"), f"The knowledge file {path}")
    try:
        found = TypeAdapter(list[GainSet]).validate_python(
            value.get("gains") if isinstance(value, dict) else None
        )
    except ValidationError as error:
        raise UserError(f"The gains in {path} are not valid: {first_problem(error)}.", _REMEDY) from None
    return {make_id("gains", slug(path.stem), str(place or "")): gains for place, gains in enumerate(found)}


def _read_entry(kind: Kind, path: Path) -> Entry:
    parts = _FRONT_MATTER.fullmatch(read_text(path, "knowledge file"))
    header = load_yaml("\n" + parts[1], f"The knowledge file {path}") if parts else None
    if not parts or not isinstance(header, dict) or not isinstance(header.get("title"), str):
        raise UserError(
            f"The knowledge file {path} does not begin with front matter that has a title.", _REMEDY
        )
    try:
        details = CheckedDetails.model_validate(header)
    except ValidationError as error:
        raise UserError(f"The knowledge file {path} is not valid: {first_problem(error)}.", _REMEDY) from None
    scope = Scope(language=details.languages[0] if len(details.languages) == 1 else None)
    entry_id = "-".join(plain(path.stem).split())
    return new_entry(
        entry_id, kind, header["title"], parts[2], origin=KNOWLEDGE, scope=scope, details=details
    )


def index_docstrings(store: MemoryStore, toolchain: str, load: Callable[[], dict[str, str]]) -> None:
    """Also makes `toolchain` the current one, against which entries are listed as stale."""
    collection = f"{DOCSTRINGS}:{toolchain}"
    if collection not in store.entries.collections(collection):
        scope = Scope(language="triton", toolchain=toolchain)
        suffix = make_id(*re.findall(r"[\w.]+", toolchain))
        entries = [
            new_entry(f"{name}@{suffix}", "doc", name, text, origin=DOCSTRINGS, scope=scope)
            for name, text in load().items()
        ]
        replace_collection(store, collection, entries, Report())
    store.marks.set("toolchain", toolchain)
