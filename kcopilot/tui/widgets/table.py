"""A table with a cursor that stays on its item while the rows around it change."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from textual import events
from textual.content import Content

from kcopilot.tui.text import ACCENT, MUTED, Part, cell, line, paragraph
from kcopilot.tui.widgets.canvas import Canvas

Item = TypeVar("Item")

_GAP = Content("  ")


@dataclass(frozen=True)
class Column(Generic[Item]):
    title: str
    value: Callable[[Item], Part]
    width: int | None = None
    """None takes what the others leave."""
    right: bool = False
    needs: int = 0
    """A table narrower than this leaves the column out."""


class Table(Canvas, Generic[Item]):
    """`moved` is called as the engineer moves the cursor. A message could arrive after the next `show`."""

    def __init__(
        self,
        columns: Sequence[Column[Item]],
        key: Callable[[Item], Hashable],
        *,
        id: str | None = None,
        headed: bool = True,
        moved: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(id=id)
        self._heading = int(headed)
        self.items: Sequence[Item] = []
        self.cursor = 0
        self._pressed: tuple[object, float] = (None, 0.0)
        self._columns = columns
        self._key = key
        self._moved = moved
        self._why_empty = ""

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[Item], *, why_empty: str, select: Hashable = None) -> None:
        """The cursor goes to the item whose key is `select`, or else stays on its own."""
        wanted = self._key(self.current) if select is None and self.current is not None else select
        found = (index for index, item in enumerate(items) if self._key(item) == wanted)
        cursor = next(found, max(min(self.cursor, len(items) - 1), 0))
        self.items, self._why_empty = items, why_empty
        self.set_length(len(items) + self._heading)
        if cursor != self.cursor:
            self._put_cursor(cursor)
        self.refresh()

    def set_columns(self, columns: Sequence[Column[Item]]) -> None:
        self._columns = columns
        self.refresh()

    def row_at(self, y: int) -> Content:
        if not self.items:
            return next(
                islice(paragraph((self._why_empty, MUTED), lead=" ")(self.columns), y, None), Content()
            )
        if y < self._heading:
            return line(" ", self._cells(lambda column: column.title)).stylize(MUTED)
        index = self.scroll_offset.y + y - self._heading
        if index >= len(self.items):
            return Content()
        row = self._cells(lambda column: column.value(self.items[index]))
        if index != self.cursor:
            return line(" ", row)
        tint = "bold on $primary 25%" if self.has_focus or not self.can_focus else "on $foreground 8%"
        return line(("▌", ACCENT), row).stylize_before(tint)

    def action_move(self, rows: int) -> None:
        if self.items:
            self._put_cursor(max(0, min(self.cursor + rows, len(self.items) - 1)))
            self._moved()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """A press makes the pane grow, so by its release another row is under the pointer."""
        (place, when), self._pressed = self._pressed, (event.screen_offset, event.time)
        is_second = place == event.screen_offset and event.time - when < self.app.CLICK_CHAIN_TIME_THRESHOLD
        offset = event.get_content_offset(self)
        if offset and offset.x < self.columns and offset.y >= self._heading:
            index = self.scroll_offset.y + offset.y - self._heading
            if is_second:
                self.app.simulate_key("enter")
            elif index < len(self.items):
                self.action_move(index - self.cursor)

    def on_resize(self) -> None:
        self._put_cursor(self.cursor)

    def _put_cursor(self, index: int) -> None:
        self.cursor = index
        in_sight = max(self.size.height - self._heading, 1)
        top = min(max(self.scroll_offset.y, index - in_sight + 1), index)
        self.scroll_to(y=top, animate=False, force=True)
        self.refresh()

    def _cells(self, value: Callable[[Column[Item]], Part]) -> Content:
        columns = [column for column in self._columns if self.columns >= column.needs]
        taken = 1 + sum(column.width or 0 for column in columns) + len(_GAP) * (len(columns) - 1)
        return _GAP.join(
            cell(line(value(column)), column.width or self.columns - taken, right=column.right)
            for column in columns
        )
