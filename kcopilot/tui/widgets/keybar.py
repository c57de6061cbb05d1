"""The bottom row: the keys that do something right now."""

from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from kcopilot.tui.text import ACCENT, cell, line

_ALWAYS_SHOWN = ("command_palette", "help", "quit")


def clickable(label: Content, key: str) -> Content:
    """A click on it presses the key."""
    return label.stylize(Style.from_meta({"@click": f"app.simulate_key({key!r})"}))


class KeyBar(Widget):
    """The focused pane's keys come first. Those that do not fit are left out, but for the last three."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        active = (active.binding for active in self.screen.active_bindings.values())
        bindings = {binding.action: binding for binding in reversed(list(active)) if binding.show}
        last = [bindings.pop(action) for action in _ALWAYS_SHOWN if action in bindings]
        right = Content("  ").join(map(self._label, last))
        room = self.size.width - right.cell_length
        left = Content()
        for label in map(self._label, reversed(bindings.values())):
            if left.cell_length + label.cell_length + 2 <= room:
                left += label + "  "
        return cell(left, room) + right

    def _label(self, binding: Binding) -> Content:
        key = self.app.get_key_display(binding)
        return clickable(line((key, f"bold {ACCENT}"), " ", binding.description), binding.key)
