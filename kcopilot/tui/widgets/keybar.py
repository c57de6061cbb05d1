"""The bottom row: the keys that do something right now."""

from functools import cache

from textual.binding import Binding
from textual.content import Content
from textual.style import Style

from kcopilot.tui.text import ACCENT, GOOD, cell, line
from kcopilot.tui.widgets.canvas import Canvas

_FLASH_SECONDS = 2.5
_ALWAYS_SHOWN = ("command_palette", "help", "quit")


def clickable(label: Content, key: str) -> Content:
    """A click on it presses the key."""
    return label.stylize(Style.from_meta({"@click": f"app.simulate_key({key!r})"}))


class KeyBar(Canvas, can_focus=False):
    """The focused pane's keys come first. Those that do not fit are left out, but for the last three."""

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._row = Content()
        self._message: str | None = None
        self._is_due = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._update_soon())

    def on_resize(self) -> None:
        self._update()

    def flash(self, message: str) -> None:
        """Says what a key has done, in place of the keys and for a moment. It covers no pane."""

        def end() -> None:
            if self._message is message:
                self._message = None
                self._update()

        self._message = message
        self._update()
        self.set_timer(_FLASH_SECONDS, end)

    def row_at(self, y: int) -> Content:
        return self._row

    def _update_soon(self) -> None:
        """One key often changes the bindings several times."""
        if not self._is_due:
            self._is_due = True
            self.call_later(self._update)

    def _update(self) -> None:
        self._is_due = False
        row = cell(line(("✓ ", GOOD), self._message), self.columns) if self._message else self._keys()
        if not row.is_same(self._row):
            self._row = row
            self.refresh()

    def _keys(self) -> Content:
        active = (active.binding for active in self.screen.active_bindings.values())
        bindings = {binding.action: binding for binding in reversed(list(active)) if binding.show}
        last = [bindings.pop(action) for action in _ALWAYS_SHOWN if action in bindings]
        right = Content("  ").join(map(self._label, last))
        room = self.columns - right.cell_length
        left = Content()
        for label in map(self._label, reversed(bindings.values())):
            if left.cell_length + label.cell_length + 2 <= room:
                left += label + "  "
        return cell(left, room) + right

    def _label(self, binding: Binding) -> Content:
        return _label(binding.key, self.app.get_key_display(binding), binding.description)


@cache
def _label(key: str, shown: str, description: str) -> Content:
    return clickable(line((shown, f"bold {ACCENT}"), " ", description), key)
