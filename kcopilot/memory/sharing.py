"""A team's memory as one YAML file that can be read, reviewed and kept in version control."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Kind, Scope
from kcopilot.core.task import Language
from kcopilot.core.textfile import read_text
from kcopilot.memory.catalogue import MAX_TEXT, Report, digest, file_entry, make_id, new_entry, one_line
from kcopilot.memory.details import CheckedDetails, Details, first_problem
from kcopilot.memory.knowledge import DOCSTRINGS, KNOWLEDGE
from kcopilot.memory.trained import GainSet, in_force, own_gains, stored_gains
from kcopilot.memory.yamltext import dump_yaml, load_yaml
from kcopilot.store.memory import MemoryStore

FORMAT = 1
MAX_IMPORT_BYTES = 32 * 2**20
IMPORT = "import:"

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class _Shared(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.@-]{0,159}$")]
    kind: Kind
    title: Line
    language: Language | None = None
    gpu: Line | None = None
    toolchain: Line | None = None
    evidence: list[Line] = Field(default_factory=list)
    details: CheckedDetails = Field(default_factory=CheckedDetails)
    text: Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT)]


class _File(BaseModel):
    model_config = ConfigDict(defer_build=True)

    kcopilot_memory: Literal[1]
    entries: list[_Shared] = Field(default_factory=list)
    gains: list[GainSet] = Field(default_factory=list)


def shareable(store: MemoryStore) -> list[Entry]:
    """What is approved and not evicted, less what every install has and what belongs to one session."""
    entries = [
        entry
        for entry in store.entries.listing(None, status="active")
        if entry.origin not in (KNOWLEDGE, DOCSTRINGS) and entry.scope.session is None
        if entry.override != "evicted" and not Details.of(entry).trained_on
    ]
    return sorted(entries, key=lambda entry: entry.id)


def shareable_gains(store: MemoryStore) -> list[GainSet]:
    """Those learned here, and imported ones that are approved."""
    imported = [entry for entry in in_force(store, None) if entry.origin != KNOWLEDGE]
    return own_gains(store) + [stored_gains(store, entry) for entry in imported]


def export_value(entries: list[Entry], gains: Sequence[GainSet] = ()) -> dict[str, Any]:
    """Pins, ledgers and file paths stay behind: they are this engineer's."""

    def shared(entry: Entry) -> dict[str, Any]:
        fields = {"id": entry.id, "kind": entry.kind, "title": entry.title} | entry.scope.model_dump()
        fields |= {"evidence": entry.evidence, "details": entry.data, "text": entry.text}
        return {name: value for name, value in fields.items() if value}

    value = {"kcopilot_memory": FORMAT, "entries": [shared(entry) for entry in entries]}
    return value | ({"gains": [each.as_value() for each in gains]} if gains else {})


def export_text(entries: list[Entry], gains: Sequence[GainSet] = ()) -> str:
    return dump_yaml(export_value(entries, gains))


def export_file(entries: list[Entry], path: Path, gains: Sequence[GainSet] = ()) -> None:
    """Replaces only an earlier export, so that a slip of the hand cannot destroy other work."""
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as existing:
                if b"kcopilot_memory" not in existing.read(4096):
                    raise UserError(f"{path} exists and is not an export of memory.", "Name another file.")
        path.write_text(export_text(entries, gains), encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", "Name another file.") from None


def import_file(store: MemoryStore, path: Path) -> Report:
    """All or nothing. Every new text is a proposal, and nothing that the engineer has ruled on changes."""
    file = _read(path)
    drafts = [_draft(shared, path) for shared in file.entries]
    report = Report()
    with store.transaction():
        for draft in drafts:
            old = store.entries.get(draft.id)
            if (
                old
                and not _same(old, draft)
                and not (old.status == "proposed" and old.origin == draft.origin)
            ):
                draft = draft.model_copy(
                    update={"id": make_id(draft.id, digest(draft.title, draft.text, draft.data))}
                )
                old = store.entries.get(draft.id)
            if old and (_same(old, draft) or old.status != "proposed"):
                report.unchanged.append(draft.id)
            else:
                file_entry(store, draft)
                (report.updated if old else report.added).append(draft.id)
        own = own_gains(store)
        for gains in file.gains:
            if gains in own or store.entries.get(gains.id):
                report.unchanged.append(gains.id)
            else:
                file_entry(store, gains.entry(_origin(path), "proposed"))
                gains.store_under(store, gains.id)
                report.added.append(gains.id)
    return report


def _origin(path: Path) -> str:
    return IMPORT + one_line(path.name, 100)


def _same(old: Entry, draft: Entry) -> bool:
    return (old.kind, old.title, old.text, old.data) == (draft.kind, draft.title, draft.text, draft.data)


def _read(path: Path) -> _File:
    value = load_yaml(read_text(path, "memory file", MAX_IMPORT_BYTES), f"The memory file {path}")
    version = value.get("kcopilot_memory") if isinstance(value, dict) else None
    if version is None:
        raise UserError(
            f"{path} was not written by `kcopilot memory export`.", "For documents, use `memory add`."
        )
    if isinstance(version, int) and version > FORMAT:
        raise UserError(f"The memory file {path} was written by a newer kcopilot.", "Upgrade kcopilot.")
    try:
        return _File.model_validate(value)
    except ValidationError as error:
        raise UserError(
            f"The memory file {path} is not valid: {first_problem(error)}.",
            "Correct it. Nothing was imported.",
        ) from None


def _draft(shared: _Shared, path: Path) -> Entry:
    return new_entry(
        shared.id,
        shared.kind,
        shared.title,
        shared.text,
        origin=_origin(path),
        status="proposed",
        scope=Scope(language=shared.language, gpu=shared.gpu, toolchain=shared.toolchain),
        evidence=shared.evidence,
        details=shared.details,
    )
