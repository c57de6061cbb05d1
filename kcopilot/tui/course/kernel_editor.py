"""The editor on the lesson's screen: Textual's, with Python's indentation and the app's colours."""

import re
import tempfile
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import TextArea
from textual.widgets.text_area import Selection, TextAreaTheme

from kcopilot.core.errors import UserError
from kcopilot.learn.lesson import MAX_BYTES
from kcopilot.tui.text import plain

_INDENT = " " * 4
_TOO_LONG = f"A lesson's kernel may be up to {MAX_BYTES // 1024} KiB."
_UNUSUAL = re.compile(r"[^\t -~]")
_HIGHLIGHTS = {
    "accent": "keyword keyword.function keyword.return keyword.operator conditional repeat include exception",
    "warning": "number float boolean constant.builtin",
    "primary": "function method class type.class",
    "secondary": "function.builtin type.builtin",
    "success": "string",
}


def require_small(source: str) -> None:
    """Every keystroke highlights the whole text again, so a huge one would freeze the screen."""
    if len(source) > MAX_BYTES:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".py", delete=False) as kept:
            kept.write(source)
        raise UserError(_TOO_LONG, f"Your text is in {kept.name}.")


class KernelEditor(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r,f5", "screen.check", "check", key_display="ctrl+r", tooltip="Check the kernel"),
        Binding("escape", "screen.leave_editor", "stop editing", tooltip="Stop editing; the draft is kept"),
        Binding("ctrl+o", "screen.external", "$EDITOR", key_display="ctrl+o", tooltip="Go on in $EDITOR"),
        Binding("ctrl+z", "undo", "undo", key_display="ctrl+z", tooltip="Undo; ctrl+y does it again"),
        Binding(
            "shift+tab", "dedent", show=False, tooltip="Move the selected lines left; tab moves them right"
        ),
    ]

    def __init__(self) -> None:
        super().__init__(language="python", tab_behavior="indent", show_line_numbers=True, id="editor")
        self.cursor_blink = False
        self._faulty: int | None = None

    def on_mount(self) -> None:
        self.watch(self.app, "theme", self._follow_theme)

    def mark(self, faulty: int | None) -> None:
        """The line that an error points at, counted from 1."""
        if faulty != self._faulty:
            self._faulty = faulty
            self.notify_style_update()
            self.refresh()
            if faulty:
                self.move_cursor((faulty - 1, 0))
                self.move_cursor(self.get_cursor_line_start_location(smart_home=True))

    def replace_all(self, source: str) -> None:
        """As one edit, which can be undone."""
        place = self.cursor_location
        self.history.checkpoint()
        self.replace(source, self.document.start, self.document.end)
        self.move_cursor(self.clamp_visitable(place))

    def get_line(self, line_index: int) -> Text:
        # One stand-in for each control character, so that the cursor's columns stay right.
        safe = _UNUSUAL.sub(
            lambda m: m[0] if plain(m[0]) == m[0] else "?", self.document.get_line(line_index)
        )
        row = Text(safe, end="", no_wrap=True)
        if line_index + 1 == self._faulty:
            row.stylize(self._coloured("error") + Style(underline=True), len(safe) - len(safe.lstrip()))
        return row

    def on_key(self, event: events.Key) -> None:
        (row, column), (last_row, _) = sorted(self.selection)
        if event.key == "enter":
            before = self.document.get_line(row)[:column]
            depth = " " * (len(before) - len(before.lstrip(" "))) + _INDENT * before.rstrip().endswith(
                (":", "(")
            )
            self.replace("\n" + depth, *self.selection, maintain_selection_offset=False)
        elif event.key == "tab" and last_row > row:
            self._shift(right=True)
        elif event.key == "escape":
            self.call_later(self.run_action, "screen.leave_editor")
        else:
            return
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        if len(self.text) - len(self.selected_text) + len(event.text) > MAX_BYTES:
            event.stop()
            event.prevent_default()
            self.notify(f"Nothing was pasted. {_TOO_LONG}", severity="error")

    def action_dedent(self) -> None:
        self._shift(right=False)

    def action_delete_left(self) -> None:
        row, column = self.cursor_location
        if self.selection.is_empty and column and not self.document.get_line(row)[:column].strip(" "):
            self.delete((row, (column - 1) // len(_INDENT) * len(_INDENT)), (row, column))
        else:
            super().action_delete_left()

    def _shift(self, *, right: bool) -> None:
        (first, _), (last, column) = sorted(self.selection)
        last -= last > first and column == 0
        had_selection = not self.selection.is_empty
        old = [self.document.get_line(row) for row in range(first, last + 1)]
        new = [row and _INDENT + row if right else re.sub(r"^ {1,4}", "", row) for row in old]
        self.replace("\n".join(new), (first, 0), (last, len(old[-1])))
        if had_selection:
            self.selection = Selection((first, 0), (last, len(new[-1])))

    def _follow_theme(self) -> None:
        styles = {name: self._coloured(role) for role, names in _HIGHLIGHTS.items() for name in names.split()}
        name = f"{self.app.theme}-code"
        self.register_theme(
            TextAreaTheme(name, syntax_styles=styles | {"comment": Style(dim=True, italic=True)})
        )
        self.theme = name

    def _coloured(self, role: str) -> Style:
        return Style(color=str(getattr(self.app.current_theme, role)).removeprefix("ansi_"))
