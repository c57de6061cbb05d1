"""What the panes share: a numbered frame, and redrawing only when their part of a snapshot changes."""

from abc import abstractmethod
from typing import ClassVar

from textual.content import Content

from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.text import MUTED, Part, joined, line
from kcopilot.tui.widgets.canvas import Canvas
from kcopilot.tui.widgets.frames import Frame


class Pane(Frame):
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]
    """For the help screen."""

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(id=self.TITLE.lower())
        self.number = number
        self.follower = follower
        self.snapshot: Snapshot | None = None
        self._title_shown = Content()
        self.entitle()

    def show(self, snapshot: Snapshot) -> None:
        earlier, self.snapshot = self.snapshot, snapshot
        if earlier is None or self.inputs(earlier) != self.inputs(snapshot):
            self.draw(snapshot)

    @abstractmethod
    def inputs(self, snapshot: Snapshot) -> object:
        """All that `draw` reads of a snapshot."""

    @abstractmethod
    def draw(self, snapshot: Snapshot) -> None: ...

    def tab_badge(self) -> Content:
        """What must be seen even while the pane is only a tab."""
        return Content()

    def entitle(self, *details: Part | None) -> None:
        name = line((f"{self.number} ", MUTED), (self.TITLE, "bold"))
        title = joined([name, *details])
        if not title.is_same(self._title_shown):
            self.border_title = self._title_shown = title

    def take_focus(self) -> None:
        self.screen.set_focus(
            next(c for c in self.children if isinstance(c, Canvas) and c.can_focus), scroll_visible=False
        )
