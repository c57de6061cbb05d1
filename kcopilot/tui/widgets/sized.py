"""Makes up for the `Resize` events that Textual drops."""

from textual import events, on
from textual.geometry import Size
from textual.widget import Widget


class Sized(Widget):
    """A second base for a widget that acts on `Resize`.

    Reading any size between a change of style and the next layout can rebuild the screen's map early.
    That layout then finds nothing resized or newly shown, and tells nobody.
    """

    _heard_size: Size | None = None

    @on(events.Mount)
    def _follow_layouts(self) -> None:
        self.screen.screen_layout_refresh_signal.subscribe(self, self._after_layout, immediate=True)

    @on(events.Resize)
    def _hear(self, event: events.Resize) -> None:
        self._heard_size = event.size

    @on(events.Hide)
    def _forget_size(self) -> None:
        self._heard_size = None

    def _after_layout(self, _screen: object) -> None:
        if self._heard_size != self.outer_size and self.is_on_screen:
            self.call_later(self._resize_if_unheard)  # Behind Textual's own event, if there is one.

    def _resize_if_unheard(self) -> None:
        if self._heard_size != self.outer_size:
            self.post_message(events.Resize(self.outer_size, self.virtual_size, self.container_size))
