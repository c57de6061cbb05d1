"""Pin, evict, approve and their opposites. Each is a journalled change, so each can be undone."""

import json

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Action, Entry
from kcopilot.memory.catalogue import EDITED, file_entry, reworded
from kcopilot.memory.packing import HEADING_TOKENS
from kcopilot.store.memory import MemoryStore
from kcopilot.store.overrides import EVERYWHERE, Change, Deed, Slot

Slots = dict[Slot, str]
_EXEMPT = "exempt"


def apply_action(store: MemoryStore, action: Action, entry: Entry, session: int | None) -> None:
    if action == "pin" and entry.status == "rejected":
        raise UserError(f"{entry.id} was rejected, so it cannot be pinned.", "Approve it first.")
    before = store.overrides.slots(entry.id)
    _commit(store, action, entry.id, session, before, _after(action, before, session or EVERYWHERE))


def pin_cost(entries: list[Entry]) -> int:
    return sum(entry.tokens + HEADING_TOKENS for entry in entries)


def require_room(entries: list[Entry], room: int) -> None:
    new = [entry for entry in entries if entry.override != "pinned"]
    needed, left = pin_cost(new), max(room, 0)
    if needed > left:
        raise UserError(
            f"{', '.join(entry.id for entry in new)} cannot be pinned: the budget is {needed - room} tokens "
            f"short, with {needed} needed and {left} left.",
            "Unpin something, or raise the budget.",
        )


def add_entry(store: MemoryStore, entry: Entry, session: int | None) -> None:
    """Undoing an addition rejects the entry, since nothing is deleted."""
    if store.entries.get(entry.id) is None:
        file_entry(store, entry.model_copy(update={"status": "rejected"}))
    before = store.overrides.slots(entry.id)
    _commit(store, "add", entry.id, session, before, before | {"status": "active"})


def edit_entry(store: MemoryStore, entry: Entry, title: str, text: str, session: int | None) -> None:
    """It keeps its id, so a skill stays the same move. The new words hold in every session."""
    before, after = json.dumps([entry.title, entry.text]), json.dumps([title, text])
    if reworded(entry, after) != entry:
        mark = store.marks.get(EDITED + entry.id) or ""
        _reword(store, entry, after, after)
        changes = [Change("words", before, after), Change("edit", mark, after)]
        store.overrides.record(session, "edit", entry.id, changes)


def _reword(store: MemoryStore, entry: Entry, words: str, mark: str) -> None:
    store.marks.set(EDITED + entry.id, mark)
    file_entry(store, reworded(entry, words), store.entries.collection_of(entry.id))


def _undo_edit(store: MemoryStore, deed: Deed) -> None:
    (words, mark), entry = deed.changes, store.entries.get(deed.entry)
    if entry and words.before and store.marks.get(EDITED + entry.id) == mark.after:
        _reword(store, entry, words.before, mark.before or "")


def undo_latest(store: MemoryStore, session: int | None) -> str | None:
    deed = store.overrides.take_latest(session)
    if deed is None:
        return None
    if deed.action == "edit":
        _undo_edit(store, deed)
        return f"edit {deed.entry}"
    slots = store.overrides.slots(deed.entry)
    for change in deed.changes:
        # What another session has changed since is that session's to undo.
        if slots.get(change.slot) == change.after:
            store.overrides.write(deed.entry, change.slot, change.before)
    return f"{deed.action} {deed.entry}"


def _commit(
    store: MemoryStore, action: str, entry_id: str, session: int | None, before: Slots, after: Slots
) -> None:
    slots = [slot for slot in before | after if before.get(slot) != after.get(slot)]
    for slot in slots:
        store.overrides.write(entry_id, slot, after.get(slot))
    if slots:
        changes = [Change(slot, before.get(slot), after.get(slot)) for slot in slots]
        store.overrides.record(session, action, entry_id, changes)


def _after(action: Action, slots: Slots, place: int) -> Slots:
    match action:
        case "approve":
            return slots | {"status": "active"}
        case "reject":
            return _lifted(slots, "pinned", EVERYWHERE) | {"status": "rejected"}
        case "pin":
            # To ask for a proposal in every prompt is to approve it.
            return _overridden(slots, "pinned", place) | {"status": "active"}
        case "unpin":
            return _lifted(slots, "pinned", place)
        case "evict":
            return _overridden(slots, "evicted", place)
        case "restore":
            status = "proposed" if slots["status"] == "rejected" else slots["status"]
            return _lifted(slots, "evicted", place) | {"status": status}


def _overridden(slots: Slots, value: str, place: int) -> Slots:
    """An override for everywhere replaces every session's own."""
    kept: Slots = {"status": slots["status"]} if place == EVERYWHERE else slots
    return kept | {place: value}


def _lifted(slots: Slots, value: str, place: int) -> Slots:
    if place == EVERYWHERE:
        return {slot: held for slot, held in slots.items() if held != value}
    if slots.get(place, slots.get(EVERYWHERE)) != value:
        return slots
    if EVERYWHERE in slots:
        return slots | {place: _EXEMPT}
    return {slot: held for slot, held in slots.items() if slot != place}
