"""The base of the widgets that scroll."""

from abc import abstractmethod
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual


class Canvas(ScrollView, can_focus=True, inherit_bindings=False):
    """Draws only the rows in sight, so its cost does not grow with what it holds."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup,ctrl+u", "turn(-1)", show=False),
        Binding("pagedown,ctrl+d", "turn(1)", show=False),
        Binding("home,g", "jump(-1)", show=False),
        Binding("end,G", "jump(1)", show=False),
    ]

    @property
    def columns(self) -> int:
        return self.scrollable_content_region.width

    @abstractmethod
    def row_at(self, y: int) -> Content:
        """What is `y` rows below the widget's top edge."""

    def render_line(self, y: int) -> Strip:
        width = self.columns
        row = self.row_at(y).truncate(width, pad=True)
        strips = Visual.to_strips(self, row, width, 1, self.visual_style, apply_selection=False, pad=True)
        return strips[0] if strips else Strip.blank(width, self.rich_style)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        # Textual would skip the scrollbar while that has yet to appear, as when new text opens scrolled.
        self.vertical_scrollbar.position = new_value
        self.refresh()

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False)

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 1, 1))

    def action_jump(self, direction: int) -> None:
        self.action_move(direction * self.virtual_size.height)
