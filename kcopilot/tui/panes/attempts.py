"""The family tree of attempts, newest first, with the audit of the selected one and the plot of them all."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from kcopilot.core.session import Attempt
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes import audit
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.plots.lineage import NODE
from kcopilot.tui.plots.speedup import speedup_plot
from kcopilot.tui.text import ACCENT, GOOD, MUTED, WARN, Part, line
from kcopilot.tui.widgets.page import Figure, Page
from kcopilot.tui.widgets.sized import Sized
from kcopilot.tui.widgets.table import Column, Table

_NOTHING = ("-", MUTED)
_ROOM_FOR_BOTH = (100, 15)
_AUTHORS = {"engineer": "your edit", "sweep": "sweep"}


class AttemptsPane(Pane, Sized):
    TITLE = "Attempts"
    ABOUT = (
        "Every kernel tried, newest first, each joined to the one that it came from. ★ is the best, which "
        "gives way only to one that is faster beyond noise. The selected attempt's ancestors are coloured. "
        "Moving the cursor shows an attempt in the other panes; esc follows the agent again. In the plot ◆ "
        "is the selected attempt, ∘ has no kernel of its own, ✗ failed, and the line is the best so far."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "audit", "audit", tooltip="Read this attempt's plan, and why its skill was chosen"),
        Binding("p", "plot(True)", "plot", tooltip="Plot the speed-ups"),
        Binding("p", "plot(False)", "hide plot", tooltip="Show the attempt's plan in place of the plot"),
    ]

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        self._table = Table(self._columns(1, 1, 0), key=lambda attempt: attempt.number, moved=self._moved)
        self._audit = Page(id="audit", focusable=False)
        self._plot = Figure(id="plot")
        self._lineage: set[int] = set()

    def compose(self) -> ComposeResult:
        yield self._table
        yield Horizontal(self._plot, self._audit, classes="detail")

    def on_resize(self, event: events.Resize) -> None:
        columns, rows = _ROOM_FOR_BOTH
        self.set_class(event.size.width >= columns and event.size.height >= rows, "roomy")

    def inputs(self, snapshot: Snapshot) -> object:
        return snapshot.history.attempts, snapshot.subject, snapshot.following, snapshot.busy

    def draw(self, snapshot: Snapshot) -> None:
        history, subject = snapshot.history, snapshot.subject
        attempts, selected = history.attempts, subject.attempt.number if subject else None
        self._lineage = {a.number for a in (*history.lineage(selected), *history.repair_chain(selected))}
        self.entitle(
            f"{len(attempts):,} tried" if attempts else None,
            None if snapshot.following else (f"showing #{selected}; esc follows the agent", WARN),
        )
        measured = snapshot.session.machine and snapshot.session.machine.source == "measured"
        tree = max(map(len, snapshot.tree), default=1)
        self._table.set_columns(self._columns(tree, len(str(len(attempts))), 13 if measured else 8))
        why = "The first attempt is on its way." if snapshot.busy else "Nothing has been tried."
        self._table.show(attempts[::-1], why_empty=why, select=selected)
        self.set_class(subject is None, "empty")
        self._audit.show(audit.summary(history, subject) if subject else [], anchor=0)
        self._plot.draw(partial(speedup_plot, history, selected))

    def _moved(self) -> None:
        if attempt := self._table.current:
            self.follower.look_at(attempt=attempt.number)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "plot" and (self.has_class("roomy") or parameters == (self.has_class("plotted"),)):
            return False
        return bool(self.snapshot and self.snapshot.subject)

    def action_plot(self, wanted: bool) -> None:
        self.set_class(wanted, "plotted")
        self.refresh_bindings()

    def action_audit(self) -> None:
        assert self.snapshot and self.snapshot.subject
        subject = self.snapshot.subject
        blocks = audit.in_full(self.snapshot.history, subject, self.snapshot.answers)
        self.app.push_screen(Reader(f"Audit of #{subject.attempt.number}", blocks))

    def _columns(self, tree: int, digits: int, time: int) -> list[Column[Attempt]]:
        return [
            Column("", self._branch, tree),
            Column("#", self._number, digits, right=True),
            Column("from", _origin, digits + 4, needs=tree + 2 * digits + time + 52),
            Column("verdict", self._verdict, 11),
            Column("time", lambda a: figures.time_with_spread(a.timing) if a.timing else _NOTHING, time),
            Column("eager", _speedup, 6, right=True),
            Column("skill", _skill),
            Column("idea", lambda a: (a.idea, MUTED), 40, needs=tree + 2 * digits + time + 92),
        ]

    def _branch(self, attempt: Attempt) -> Part:
        assert self.snapshot
        best = self.snapshot.history.best
        before, _, after = self.snapshot.tree[attempt.number - 1].partition(NODE)
        node = ("○" if attempt.timing is None else NODE, self._colour(attempt))
        return line(
            (before, MUTED), ("★", GOOD) if best and best.number == attempt.number else node, (after, MUTED)
        )

    def _number(self, attempt: Attempt) -> Part:
        return str(attempt.number), self._colour(attempt)

    def _colour(self, attempt: Attempt) -> str:
        return ACCENT if attempt.number in self._lineage else ""

    def _verdict(self, attempt: Attempt) -> Part:
        if attempt.verdict:
            return figures.verdict_label(attempt.verdict)
        return ("judging…", WARN) if self.snapshot and self.snapshot.busy else ("not judged", MUTED)


def _origin(attempt: Attempt) -> Part:
    if attempt.repairs:
        return f"fix {attempt.repairs}"
    return f"#{attempt.parent}" if attempt.parent else _NOTHING


def _skill(attempt: Attempt) -> Part:
    return _AUTHORS.get(attempt.proposer) or ("repair" if attempt.repairs else attempt.skill) or _NOTHING


def _speedup(attempt: Attempt) -> Part:
    timing = attempt.timing
    if timing is None:
        return _NOTHING
    return figures.ratio(timing.speedup, timing.source), "bold" if timing.beats() else MUTED
