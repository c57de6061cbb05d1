"""Arranges the panes: all six in two columns, or one at a time under tabs."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.attempts import AttemptsPane
from kcopilot.tui.panes.candidate import CandidatePane
from kcopilot.tui.panes.compiler import CompilerPane
from kcopilot.tui.panes.context import ContextPane, context_in_a_line
from kcopilot.tui.panes.memory import MemoryPane
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.panes.profile import ProfilePane, profile_in_a_line
from kcopilot.tui.text import ACCENT, MUTED, first_that_fits, line, spread
from kcopilot.tui.widgets.frames import Row, Stack
from kcopilot.tui.widgets.keybar import clickable
from kcopilot.tui.widgets.page import Page

LEAST_COLUMNS, LEAST_ROWS = 100, 30
PANES: tuple[Callable[[int, Follower], Pane], ...] = (
    CandidatePane,
    CompilerPane,
    AttemptsPane,
    ProfilePane,
    ContextPane,
    MemoryPane,
)


class Board(Stack):
    def __init__(self, follower: Follower) -> None:
        super().__init__()
        self.panes: list[Pane] = [kind(number, follower) for number, kind in enumerate(PANES, start=1)]
        self.current = self.panes[0]
        self.zoomed = False
        self.cramped = False
        self._sides = [Stack(*self.panes[:3], id="left"), Stack(*self.panes[3:], id="right")]
        self._tabs = Page(id="tabs", focusable=False)
        self._strip = Page(id="strip", focusable=False)
        self._snapshot: Snapshot | None = None

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield Row(*self._sides)
        yield self._strip

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        for pane in self.panes:
            pane.show(snapshot)
        self._arrange()

    def go_to(self, pane: Pane) -> None:
        self.current = pane
        self._arrange()
        pane.take_focus()

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self._arrange()

    def fit(self, columns: int, rows: int) -> None:
        """To a terminal of this size."""
        self.cramped = columns < LEAST_COLUMNS or rows < LEAST_ROWS
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self.current = next((pane for pane in self.panes if pane.has_focus_within), self.current)
        self._arrange()

    def _arrange(self) -> None:
        tabbed = self.cramped or self.zoomed
        candidate, compiler = self.panes[:2]
        # An error is docked beneath the code that it is about.
        docked = tabbed and self.current is candidate and compiler.has_class("alarmed")
        self.set_class(tabbed, "tabbed")
        compiler.set_class(docked, "docked")
        for pane in self.panes:
            pane.set_class(pane is self.current, "current")
            pane.display = not tabbed or pane is self.current or (docked and pane is compiler)
        for side in self._sides:
            side.display = any(pane.display for pane in side.children)
        if tabbed:
            self._tabs.show([self._tab_row])
            self._strip.show([self._strip_row])

    def _tab_row(self, width: int) -> list[Content]:
        def tab(pane: Pane, named: bool) -> Content:
            label = f" {pane.number} {pane.TITLE} " if named else f" {pane.number} "
            if pane is self.current:
                return line((label, f"bold reverse {ACCENT}"), " " * bool(pane.tab_badge()), pane.tab_badge())
            return clickable(line((label[:2], MUTED), label[2:], pane.tab_badge()), str(pane.number))

        full = line(*(tab(pane, True) for pane in self.panes))
        return [first_that_fits(width, full, line(*(tab(pane, pane is self.current) for pane in self.panes)))]

    def _strip_row(self, width: int) -> list[Content]:
        if self._snapshot is None:
            return []
        context = context_in_a_line(self._snapshot, width * 2 // 5, self.app.no_color)
        return list(spread(profile_in_a_line(self._snapshot), context)(width))
