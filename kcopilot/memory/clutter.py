"""Entries that match a prompt well and would still tell its reader nothing."""

from collections.abc import Sequence

from kcopilot.analysis.vocabulary import NO_KERNEL_YET
from kcopilot.core.facts import Role
from kcopilot.core.memory import Entry, Evidence, Situation
from kcopilot.core.session import CRITICS
from kcopilot.memory.catalogue import plain
from kcopilot.memory.details import Details
from kcopilot.memory.insights import LEARNED
from kcopilot.memory.knowledge import DOCSTRINGS, KNOWLEDGE
from kcopilot.store.memory import MemoryStore

_SAME_CODE = 0.9


def clutter(
    store: MemoryStore, entry: Entry, situation: Situation, role: Role, evidence: Sequence[Evidence]
) -> str | None:
    """Why it is left out, if it is."""
    if entry.kind == "doc":
        is_about_code = entry.origin in (KNOWLEDGE, DOCSTRINGS)
        return (
            "about writing code, which the planner does not" if is_about_code and role == "planner" else None
        )
    is_own = _is_from(entry, situation.session)
    # To approve what the session has just proposed is to ask for it.
    if is_own and store.overrides.was_approved(entry.id):
        return None
    if entry.kind == "kernel" and _repeats(entry, evidence):
        return "its code is in the prompt already"
    details = Details.of(entry)
    has_kernel = situation.diagnosis.state != NO_KERNEL_YET
    if entry.kind == "insight" and details.states == [NO_KERNEL_YET] and has_kernel and role not in CRITICS:
        return "about first kernels, and there is one"
    # A fix is still news when its error returns.
    return "learned in this session, whose history says as much" if is_own and not details.errors else None


def _repeats(kernel: Entry, evidence: Sequence[Evidence]) -> bool:
    code = _lines(kernel.text.partition("```python\n")[2].rpartition("\n```")[0])
    shown = {line for item in evidence if item.form == "code" for line in _lines(plain(item.text))}
    return bool(code) and len(code & shown) >= _SAME_CODE * len(code)


def _lines(text: str) -> set[str]:
    return set(filter(None, map(str.strip, text.splitlines())))


def _is_from(entry: Entry, session: int) -> bool:
    citations = (line.startswith(f"session {session} #") for line in entry.evidence)
    return entry.origin == LEARNED and bool(entry.evidence) and all(citations)
