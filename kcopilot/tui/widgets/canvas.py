"""The base of the widgets that scroll."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from kcopilot.tui.text import line
from kcopilot.tui.widgets.sized import Sized

_ROWS_REMEMBERED = 400
_THUMB = ("▐", "$foreground 35%")


class Canvas(ScrollView, Sized, can_focus=True, inherit_bindings=False):
    """Draws only the rows in sight, so its cost does not grow with what it holds.

    Its scrollbar is its own last column. Textual's is a widget, for which every scroll and every change of
    length lays out the whole screen again.
    """

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup,ctrl+u", "turn(-1)", show=False),
        Binding("pagedown,ctrl+d", "turn(1)", show=False),
        Binding("home,g", "jump(-1)", show=False),
        Binding("end,G", "jump(1)", show=False),
    ]

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        self._in_sight: tuple[object, list[Strip]] | None = None
        self._drawn: LRUCache[object, Strip] = LRUCache(_ROWS_REMEMBERED)
        self._dragging = False
        super().__init__(id=id, classes=classes)

    @property
    def columns(self) -> int:
        return max(self.size.width - 1, 0)

    @property
    def allow_vertical_scroll(self) -> bool:
        return True

    @abstractmethod
    def row_at(self, y: int) -> Content:
        """What is `y` rows below the widget's top edge."""

    def set_length(self, rows: int) -> None:
        if rows != self.virtual_size.height:
            self.set_reactive(Widget.virtual_size, Size(0, rows))
            self.scroll_y = min(self.scroll_y, self.max_scroll_y)
            self.refresh(layout=self.styles.is_auto_height)

    # Drawing

    def render_line(self, y: int) -> Strip:
        return self._strips(range(y, y + 1), finished=False)[0]

    def render_lines(self, crop: Region) -> list[Strip]:
        """Without a border, a row that has been drawn before costs a look-up, wherever it has moved to."""
        if self._in_sight is None or self._in_sight[0] != (crop, self.outer_size):
            is_bare = (
                self.styles.gutter == (0, 0, 0, self.styles.padding.left) and crop.size == self.outer_size
            )
            strips = (
                self._strips(range(crop.height), finished=True) if is_bare else super().render_lines(crop)
            )
            self._in_sight = ((crop, self.outer_size), strips)
        return self._in_sight[1]

    def refresh(self, *regions: Region, **options: Any) -> Self:
        self._in_sight = None
        return super().refresh(*regions, **options)

    def _strips(self, places: range, *, finished: bool) -> list[Strip]:
        """A `finished` one has the padding and the colour filters that Textual would otherwise add."""
        style, columns, thumb, strips = self.visual_style, self.columns, self._thumb(), []
        look = (columns, finished, style, self.app.theme)
        for y in places:
            row = self.row_at(y)
            key = (row.plain, *row.spans, y in thumb, look)
            if (strip := self._drawn.get(key)) is None:
                whole = line(row.truncate(columns, pad=True), _THUMB if y in thumb else " ")
                strip = self._drawn[key] = self._strip(whole, style, finished)
            strips.append(strip)
        return strips

    def _strip(self, row: Content, style: Style, finished: bool) -> Strip:
        row = row.pad_left(self.styles.padding.left) if finished else row
        pieces = row.render(style, end="", parse_style=self._get_style)
        strip = Strip([Segment(text, look.rich_style) for text, look in pieces if text])
        for colour_filter in self.get_line_filters() if finished else ():
            strip = strip.apply_filter(colour_filter, self.background_colors[1])
        return strip

    def _thumb(self) -> range:
        height, rows = self.size.height, self.virtual_size.height
        if rows <= height:
            return range(0)
        length = max(height * height // rows, 1)
        top = round(self.scroll_offset.y * (height - length) / (rows - height))
        return range(top, top + length)

    # Scrolling

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.refresh()

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False)

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 1, 1))

    def action_jump(self, direction: int) -> None:
        self.action_move(direction * self.virtual_size.height)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x == self.columns and self._thumb():
            self._dragging = True
            self.capture_mouse()
            self._drag(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging:
            self._drag(event)

    def on_mouse_up(self) -> None:
        if self._dragging:
            self._dragging = False
            self.release_mouse()

    def _drag(self, event: events.MouseEvent) -> None:
        share = event.get_content_offset_capture(self).y / max(self.size.height - 1, 1)
        self.scroll_to(y=round(share * self.max_scroll_y), animate=False)
