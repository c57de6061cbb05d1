"""A page follows its size even where Textual sends no `Resize`."""

from textual.app import App

from kcopilot.tui.text import line
from kcopilot.tui.widgets.page import Page
from tests.tui.helpers import User


class TwoPages(App):
    CSS = "Page { width: 41; height: 5; } #hidden { display: none; }"

    def __init__(self):
        super().__init__()
        self.shown, self.hidden = Page(), Page(id="hidden")

    def compose(self):
        yield from (self.shown, self.hidden)

    def read_a_size_before_the_layout(self):
        # What Textual does when a restyled widget falls idle, and then a hidden one asks to be drawn.
        self.screen._clear_arrangement_cache()
        self.screen._compositor.update_widgets({self.hidden})
        return self.shown.size


def its_width(width):
    return [line(f"{width} wide")]


async def test_a_page_is_laid_out_for_its_new_width():
    app = TwoPages()
    async with app.run_test() as pilot:
        app.shown.show([its_width])
        await User(pilot).sees("40 wide")
        await pilot.pause()
        app.shown.styles.width = 21
        assert app.read_a_size_before_the_layout().width == 21
        await User(pilot).sees("20 wide")


async def test_a_page_that_changed_while_hidden_catches_up_at_its_old_size():
    app = TwoPages()
    async with app.run_test() as pilot:
        app.hidden.display = True
        await User(pilot).until(lambda: app.hidden.columns)
        await pilot.pause()
        app.hidden.display = False
        await User(pilot).until(lambda: not app.hidden.columns)
        await pilot.pause()
        app.hidden.show([its_width])
        app.hidden.display = True
        app.read_a_size_before_the_layout()
        await User(pilot).sees("40 wide")
