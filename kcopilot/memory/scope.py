"""Whether an entry may take part in a session's prompts and choices at all."""

from kcopilot.core.memory import Entry, Situation

_STATUS_REASONS = {"proposed": "not approved yet", "rejected": "rejected"}


def barred(entry: Entry, situation: Situation) -> str | None:
    """Why it is out whatever its worth. A pin lifts every bar but the engineer's own."""
    if entry.status != "active":
        return _STATUS_REASONS[entry.status]
    if entry.override:
        return "evicted" if entry.override == "evicted" else None
    if entry.scope.session not in (None, situation.session):
        return f"belongs to session {entry.scope.session}"
    if entry.scope.language not in (None, situation.language):
        return f"only for {entry.scope.language}"
    if entry.kind == "doc" and is_stale(entry, situation):
        return f"stale: describes {entry.scope.toolchain}"
    if situation.machine.source == "measured" and entry.data.get("source") == "estimated":
        return "learned from estimates, and this session measures"
    return None


def is_stale(entry: Entry, situation: Situation) -> bool:
    return entry.scope.toolchain not in (None, situation.machine.toolchain)
