"""Writes a memory entry, or rewrites one."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import TextArea

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry
from kcopilot.tui import editor
from kcopilot.tui.dialogs import Question
from kcopilot.tui.text import plain


class NoteForm(Question[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save", priority=True),
        Binding("ctrl+o", "hand_over", "editor", priority=True),
    ]
    KEYS = "ctrl+s save · ctrl+o in $EDITOR · esc cancel"

    def __init__(
        self, title: str, hint: str, save: Callable[[str, str], Awaitable[Entry]], entry: Entry | None = None
    ) -> None:
        super().__init__(title, hint, entry.title if entry else "", lambda name: save(name, self._body.text))
        self._input.placeholder = "Title"
        self._input.select_on_focus = False
        self._body = TextArea(entry.text if entry else "", compact=True, placeholder="Text")

    def fields(self) -> ComposeResult:
        yield self._input
        yield self._body

    async def submit(self) -> None:
        """Enter in the title goes on to the text."""
        self.set_focus(self._body)

    async def action_save(self) -> None:
        await super().submit()

    def action_hand_over(self) -> None:
        try:
            if edited := editor.edit(self.app, self._body.text, "entry.md"):
                self._body.text = plain(edited)
        except UserError as error:
            self.complain(error)
