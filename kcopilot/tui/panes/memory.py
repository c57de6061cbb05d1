"""What the agent remembers, and the keys that decide it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widgets import Input

from kcopilot.core.memory import Action, Decision, Entry
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.shelf import FILTERS, MOST_PROPOSALS, RECORDED_FILTERS, Search, Shelf
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    Part,
    badge,
    blank,
    first_that_fits,
    joined,
    line,
    paragraph,
)
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Column, Table

_COLOURS = {"proposed": f"bold {ACCENT}", "pinned": WARN, "evicted": BAD, "rejected": BAD, "active": MUTED}
_OPEN_TO: dict[object, tuple[str, ...]] = {
    "approve": ("proposed", "rejected"),
    "reject": ("proposed", "active", "pinned", "evicted"),
    "pin": ("proposed", "active", "evicted"),
    "unpin": ("pinned",),
    "evict": ("active", "pinned"),
    "restore": ("evicted",),
    "edit": tuple(_COLOURS),
}
_LOOK_AHEAD = 50
_WHY_EMPTY = {
    "all": "Memory is loaded when the session starts.",
    "inbox": "No proposal waits for you.",
    "in prompt": "The prompt holds no entry.",
    "pinned": "Nothing is pinned.",
    "evicted": "Nothing is evicted.",
    "rejected": "Nothing has been rejected.",
}
Deed = Action | Literal["edit"]


class MemoryPane(Pane):
    TITLE = "Memory"
    ABOUT = (
        "Skills, notes, insights and kernels. ● marks those in the next prompt. What the agent learns is "
        "proposed, and enters no prompt until you approve it. A pinned entry is in every prompt of this "
        "session and an evicted one in none. Nothing is deleted, and u undoes."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "act('approve')", "approve", tooltip="Approve the selected entry"),
        Binding("p", "act('pin')", "pin", tooltip="Pin the selected entry into every prompt"),
        Binding("p", "act('unpin')", "unpin", tooltip="Unpin the selected entry"),
        Binding("x", "act('evict')", "evict", tooltip="Evict the selected entry from every prompt"),
        Binding("x", "act('restore')", "restore", tooltip="Restore the selected entry"),
        Binding("r", "act('reject')", "reject", tooltip="Reject the selected entry, for all sessions"),
        Binding("e", "act('edit')", "edit", tooltip="Edit the selected entry"),
        Binding("right_square_bracket", "filter(1)", "filter", tooltip="Next filter: inbox, pins, skills…"),
        Binding("left_square_bracket", "filter(-1)", show=False, tooltip="Previous filter"),
        Binding("enter", "read", "read", tooltip="Read the selected entry"),
        Binding("down", "to_list", show=False),
        Binding("escape", "end_search", "show all", tooltip="Clear the search and the filter"),
    ]

    class Acted(Message):
        def __init__(self, action: Deed, entry: Entry) -> None:
            super().__init__()
            self.action = action
            self.entry = entry

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        columns: list[Column[Entry]] = [
            Column("state", lambda entry: (_state(entry), _COLOURS[_state(entry)]), 8),
            Column("kind", lambda entry: (entry.kind, MUTED), 7, needs=60),
            Column("  entry", self._title),
            Column("helped", lambda e: (f"{e.ledger.helped}/{e.ledger.shown}", MUTED), 6, True, needs=70),
            Column("tok", lambda entry: figures.tokens(entry.tokens, calibrated=False), 5, right=True),
        ]
        self._table = Table(columns, key=lambda entry: entry.id, moved=self._moved)
        self._search = Input(placeholder="Search titles, ids and text", compact=True, max_length=200)
        self._search.display = False
        self._detail = Page(classes="detail", focusable=False)
        self._decisions: dict[str, Decision] = {}
        self._searched = Search()
        self._wanted: str | None = None
        self._filters = Page(id="filters", focusable=False)
        self._all_columns = columns

    def compose(self) -> ComposeResult:
        yield self._filters
        yield self._search
        yield self._table
        yield self._detail

    def inputs(self, snapshot: Snapshot) -> object:
        return snapshot.shelf, snapshot.preview

    def draw(self, snapshot: Snapshot) -> None:
        shelf, working_set = snapshot.shelf, snapshot.preview.working_set if snapshot.preview else None
        self._decisions = {item.id: item for item in working_set.decisions} if working_set else {}
        search = shelf.search
        is_narrowed = bool(search.words) or search.filter != "all"
        self.entitle(
            badge(f"{_proposals(shelf)} to approve", ACCENT)
            if shelf.proposals and not self._is_past
            else None,
            "as weighed then" if self._is_past else None,
            search.filter if search.filter != "all" else None,
            f"{len(shelf.entries)}{'+' * shelf.has_more} found" if is_narrowed else None,
            None if snapshot.session.options.use_memory else ("off in this session", WARN),
        )
        if self._is_past:
            self._table.set_columns([column for column in self._all_columns if not column.needs])
        is_new = (search.words, search.filter) != (self._searched.words, self._searched.filter)
        in_use = self._table.has_focus and not is_new and not self._is_past
        entries = _in_order_of(self._table.items, shelf.entries) if in_use else shelf.entries
        to_top = is_new or (not in_use and self._table.cursor == 0)
        select = entries[0].id if to_top and entries else None
        if any(entry.id == self._wanted for entry in entries):
            select, self._wanted = self._wanted, None
        self._searched = search
        why = _WHY_EMPTY.get(search.filter, f"There are no {search.filter}.")
        if self._is_past and not shelf.entries and not is_narrowed:
            why = "No entry was weighed for this step."
        self._table.show(
            entries, why_empty="No entry matches the search." if search.words else why, select=select
        )
        self._filters.show([self._filter_row])
        self._show_detail()

    @property
    def _is_past(self) -> bool:
        return bool(self.snapshot and self.snapshot.position)

    def tab_badge(self) -> Content:
        shelf = self.snapshot.shelf if self.snapshot and not self._is_past else None
        return line((f"{_proposals(shelf)} new", f"bold {WARN}")) if shelf and shelf.proposals else Content()

    def search(self) -> None:
        self._search.display = True
        self.screen.set_focus(self._search)

    def show_only(self, name: str) -> None:
        self.follower.look_at(search=Search(self.follower.interest.search.words, name))

    def update(self, entry: Entry) -> None:
        """One row, ahead of the snapshot: a large memory takes a while to list again."""
        if rows := [entry if row.id == entry.id else row for row in self._table.items]:
            self._table.show(rows, why_empty="")
            self.refresh_bindings()

    def select(self, entry_id: str) -> None:
        """As soon as it is listed."""
        self._wanted = entry_id
        if self.snapshot:
            self.draw(self.snapshot)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.follower.look_at(search=Search(event.value.strip(), self.follower.interest.search.filter))

    def on_input_submitted(self) -> None:
        self.take_focus()
        self._search.display = bool(self._search.value)

    def _moved(self) -> None:
        loaded = len(self._table.items)
        if self.snapshot and self.snapshot.shelf.has_more and self._table.cursor >= loaded - _LOOK_AHEAD:
            self.follower.look_at(search=replace(self.follower.interest.search, limit=2 * loaded))
        self._show_detail()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = None if self._is_past else self._table.current
        if action == "act":
            return entry is not None and _state(entry) in _OPEN_TO[parameters[0]]
        is_narrowed = self._search.display or self.follower.interest.search.filter != "all"
        return {"read": entry is not None, "end_search": is_narrowed}.get(action, True)

    def action_filter(self, by: int) -> None:
        names, now = self._filter_names(), self.follower.interest.search.filter
        self.show_only(names[(names.index(now) + by) % len(names)] if now in names else "all")

    def action_act(self, action: Deed) -> None:
        assert self._table.current
        self.post_message(self.Acted(action, self._table.current))

    def action_read(self) -> None:
        entry = self._table.current
        assert entry
        self.app.push_screen(
            Reader(entry.title, [*self._about(entry), blank, paragraph(entry.text)], original=entry.text)
        )

    def action_to_list(self) -> None:
        self.on_input_submitted()

    def action_end_search(self) -> None:
        self._search.clear()
        self.follower.look_at(search=Search())
        self.take_focus()
        self._search.display = False

    def _filter_names(self) -> tuple[str, ...]:
        return RECORDED_FILTERS if self._is_past else FILTERS

    def _filter_row(self, width: int) -> list[Content]:
        """It scrolls, so that the filter in force is in sight."""
        names, now = self._filter_names(), self._searched.filter
        while now in names[1:] and len("  ".join(names[: names.index(now) + 2])) + 3 > width:
            names = names[1:]
        labels = (
            line((name, f"bold underline {ACCENT}"))
            if name == now
            else line((name, MUTED)).stylize(Style.from_meta({"@click": f"screen.filter({name!r})"}))
            for name in names
        )
        return [first_that_fits(width, Content("  ").join(labels))]

    def _title(self, entry: Entry) -> Part:
        decision = self._decisions.get(entry.id)
        return line(("● ", GOOD) if decision and decision.included else "  ", entry.title)

    def _show_detail(self) -> None:
        entry = self._table.current
        self._detail.set_class(entry is None, "empty")
        self._detail.show(self._about(entry) if entry else [], anchor=0)

    def _about(self, entry: Entry) -> Iterator[Block]:
        ledger, scope, decision = entry.ledger, entry.scope, self._decisions.get(entry.id)
        yield paragraph((entry.title, "bold"))
        if decision:
            yield paragraph(decision.reason, lead=("in: ", GOOD) if decision.included else ("out: ", BAD))
        if self._is_past:
            yield paragraph((entry.id, MUTED))
            return
        spent = f"; ~{figures.tokens(ledger.tokens_spent)} tokens spent" if ledger.tokens_spent else ""
        yield paragraph(f"shown {ledger.shown}, used {ledger.used}, helped {ledger.helped}{spent}")
        for evidence in reversed(entry.evidence):
            yield paragraph(evidence, lead=("evidence: ", MUTED))
        facts = [entry.id, f"{entry.kind} from {entry.origin}", scope.language, scope.gpu, scope.toolchain]
        yield paragraph(joined([*facts, ("stale", WARN) if entry.stale else None]).stylize(MUTED))


def _state(entry: Entry) -> str:
    return entry.override if entry.override and entry.status == "active" else entry.status


def _proposals(shelf: Shelf) -> str:
    return f"{MOST_PROPOSALS}+" if shelf.proposals > MOST_PROPOSALS else str(shelf.proposals)


def _in_order_of(shown: Sequence[Entry], entries: list[Entry]) -> list[Entry]:
    """Rows keep their places while the engineer works on them. A new one follows its neighbour."""
    places = {entry.id: place for place, entry in enumerate(shown)}
    ranks, rank = {}, -1
    for entry in entries:
        rank = ranks[entry.id] = places.get(entry.id, rank)
    return sorted(entries, key=lambda entry: ranks[entry.id])
