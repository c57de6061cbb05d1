"""Scrollable text, made of blocks that are laid out again whenever the width changes."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, islice
from typing import Any

from textual import work
from textual.content import Content

from kcopilot.tui.text import Block
from kcopilot.tui.widgets.canvas import Canvas

_ROWS_ABOVE_ANCHOR = 2


class Page(Canvas):
    def __init__(self, *, id: str | None = None, classes: str | None = None, focusable: bool = True) -> None:
        super().__init__(id=id, classes=classes)
        self.can_focus = focusable
        self.auto_links = False
        self._blocks: list[Block] = []
        self._rows: list[Content] = []
        self._width = 0
        self._anchor: int | None = None
        """The block to keep in sight through changes of size, until the engineer scrolls."""
        self._starts = [0]

    @property
    def text(self) -> str:
        """All of it, in sight or not."""
        return "\n".join(row.plain.rstrip() for row in self._rows)

    def show(self, blocks: Iterable[Block], *, anchor: int | None = None) -> None:
        """Scrolls to the block at `anchor`, which may be one past the last. Without one it stays put."""
        self._blocks = list(blocks)
        if anchor is not None:
            self._anchor = anchor
        self._lay_out()

    def row_at(self, y: int) -> Content:
        index = self.scroll_offset.y + y
        return self._rows[index] if index < len(self._rows) else Content()

    def on_resize(self) -> None:
        if self.columns != self._width:
            self._lay_out()
        else:
            self._go_to_anchor()

    def scroll_to(self, *place: Any, **options: Any) -> None:
        self._anchor = None
        super().scroll_to(*place, **options)

    def on_mouse_scroll_up(self) -> None:
        self._anchor = None

    def on_mouse_scroll_down(self) -> None:
        self._anchor = None

    def _go_to_anchor(self) -> None:
        if self._anchor is not None:
            top = self._starts[min(self._anchor, len(self._starts) - 1)]
            super().scroll_to(y=max(top - _ROWS_ABOVE_ANCHOR, 0), animate=False, force=True)

    def _lay_out(self) -> None:
        """A hidden page has no width, and catches up when it is given one."""
        self._width = self.columns
        if self._width > 0:
            self._place(_rows_of(self._blocks, self._width))

    def _place(self, blocks: list[list[Content]]) -> None:
        earlier, self._rows = self._rows, list(chain.from_iterable(blocks))
        self.set_length(len(self._rows))
        self._starts = [0, *accumulate(map(len, blocks))]
        self._go_to_anchor()
        if len(earlier) != len(self._rows) or not all(map(Content.is_same, earlier, self._rows)):
            self.refresh()


class LongPage(Page):
    """For a whole log or prompt, of which all but the beginning is laid out on another thread."""

    def _lay_out(self) -> None:
        self._width = self.columns
        if self._width > 0:
            if not self._rows:
                self._place([self._first_screenful()])
            self._lay_out_aside()

    def _first_screenful(self) -> list[Content]:
        rows = chain.from_iterable(block(self._width) for block in self._blocks)
        return list(islice(rows, self.size.height))

    @work(exclusive=True)
    async def _lay_out_aside(self) -> None:
        await self.wait_for_refresh()
        self._place(await asyncio.to_thread(_rows_of, self._blocks, self._width))


def _rows_of(blocks: list[Block], width: int) -> list[list[Content]]:
    return [list(block(width)) for block in blocks]


class Figure(Page):
    """For what fills the widget, and so is drawn again when either of its sides changes."""

    def __init__(self, *, id: str | None = None, focusable: bool = False) -> None:
        super().__init__(id=id, focusable=focusable)
        self._height = 0

    def draw(self, picture: Callable[[int], Block]) -> None:
        """`picture` is given the height."""
        self.show([lambda width: picture(self.size.height)(width)])

    def on_resize(self) -> None:
        if self.size.height != self._height:
            self._height = self.size.height
            self._lay_out()
