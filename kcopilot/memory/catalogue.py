"""Makes entries and files them, with their search terms."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kcopilot.core.memory import Entry, Kind, Scope, Status
from kcopilot.memory.details import Details
from kcopilot.memory.terms import cue, terms
from kcopilot.memory.tokens import estimate_tokens
from kcopilot.store.memory import MemoryStore

MAX_TITLE = 120
MAX_TEXT = 1_000_000
CONDITIONAL = cue("is", "conditional")
ANYWHERE = "anywhere"
EDITED = "edited:"

_CONTENT = {"kind", "title", "text", "origin", "scope", "evidence", "data"}
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Without terminal escapes, control characters or lone surrogates, which SQLite cannot store."""
    return _CONTROLS.sub("", text).encode(errors="replace").decode()


def one_line(text: str, width: int) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def slug(text: str, width: int = 32) -> str:
    """For ids, which are typed at a shell."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:width].strip("-")


def digest(*parts: object, length: int = 6) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:length]


def fenced(source: str, language: str) -> str:
    """A Markdown code block that nothing in the source can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}{language}\n{source.rstrip()}\n{fence}"


def make_id(*parts: str) -> str:
    return "-".join(part for part in parts if part)


def new_entry(
    entry_id: str,
    kind: Kind,
    title: str,
    text: str,
    *,
    origin: str,
    status: Status = "active",
    scope: Scope | None = None,
    evidence: Sequence[str] = (),
    details: Details | None = None,
) -> Entry:
    title, text = one_line(title, MAX_TITLE), plain(text).strip("\n").rstrip()
    return Entry(
        id=entry_id,
        kind=kind,
        title=title,
        text=text,
        status=status,
        tokens=estimate_tokens(f"{title}\n{text}"),
        origin=plain(origin),
        scope=scope or Scope(),
        evidence=[plain(line) for line in evidence],
        data=details.as_data() if details else {},
    )


def reworded(entry: Entry, words: str) -> Entry:
    """`words` is a title and a text, as JSON."""
    title, text = json.loads(words)
    fresh = new_entry(entry.id, entry.kind, title, text, origin=entry.origin)
    return entry.model_copy(update=fresh.model_dump(include={"title", "text", "tokens"}))


def file_entry(store: MemoryStore, entry: Entry, collection: str | None = None) -> None:
    """The engineer's edit of an entry outlasts later readings of its source."""
    if words := store.marks.get(EDITED + entry.id):
        entry = reworded(entry, words)
    details = Details.of(entry)
    indexed = terms(f"{entry.title}\n{entry.text}")
    indexed |= {cue("op", name) for name in details.operators}
    indexed |= {cue("state", state) for state in details.states}
    indexed |= {cue("error", term) for fragment in details.errors for term in terms(fragment)}
    if details.when:
        indexed.add(CONDITIONAL)
    if details.defines_state:
        indexed |= {cue("refines", state) for state in details.states}
    if details.favours or details.opposes:
        indexed |= {cue("advises", topic) for topic in details.states + details.operators or [ANYWHERE]}
    # Trained gains act through the choice of skills. Their description is of no use in a prompt.
    store.entries.put(entry, [] if details.trained_on else sorted(indexed), collection)


@dataclass
class Report:
    """The ids that a reading of some source added, updated, left alone and retired."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Why each part that could not be read was left out."""


def replace_collection(store: MemoryStore, name: str, entries: Iterable[Entry], report: Report) -> None:
    """Make a collection hold exactly these entries. Those it held before keep their pins and ledgers."""
    with store.transaction():
        before = {entry.id: entry for entry in store.entries.collection(name)}
        for entry in entries:
            old = before.pop(entry.id, None)
            if old and old.model_dump(include=_CONTENT) == entry.model_dump(include=_CONTENT):
                report.unchanged.append(entry.id)
            else:
                file_entry(store, entry, name)
                (report.updated if old else report.added).append(entry.id)
        for entry_id in before:
            store.entries.retire(entry_id)
            report.retired.append(entry_id)
