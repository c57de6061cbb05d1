"""Every attempt, newest first, above the audit of the selected one."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from kcopilot.core.session import Attempt
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.live.link import Link
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes import audit
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import ACCENT, GOOD, MUTED, WARN, Part, line
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Column, Table

_NOTHING = ("-", MUTED)


class AttemptsPane(Pane):
    TITLE = "Attempts"
    ABOUT = (
        "Every kernel tried, newest first. ★ is the best, which gives way only to one that is faster beyond "
        "noise. The selected attempt's ancestors have coloured numbers. Moving the cursor shows an attempt "
        "in the other panes; esc follows the agent again."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "audit", "audit", tooltip="Read why this attempt's skill was chosen"),
    ]

    def __init__(self, number: int, link: Link) -> None:
        super().__init__(number, link)
        columns: list[Column[Attempt]] = [
            Column("#", self._number, 5, right=True),
            Column("from", _origin, 6),
            Column("verdict", self._verdict, 11),
            Column("time", lambda a: figures.time_with_spread(a.timing) if a.timing else _NOTHING, 13),
            Column("eager", _speedup, 6, right=True),
            Column("skill", lambda a: a.skill or _NOTHING, 17),
            Column("idea", lambda a: (a.idea, MUTED), needs=90),
        ]
        self._table = Table(columns, key=lambda attempt: attempt.number)
        self._audit = Page(classes="detail", focusable=False)
        self._lineage: set[int] = set()

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._audit

    def inputs(self, snapshot: Snapshot) -> object:
        return snapshot.history.attempts, snapshot.subject, snapshot.following, snapshot.busy

    def draw(self, snapshot: Snapshot) -> None:
        history, subject = snapshot.history, snapshot.subject
        selected = subject.attempt.number if subject else None
        self._lineage = {attempt.number for attempt in history.lineage(selected)}
        self.entitle(
            f"{len(history.attempts)} tried" if history.attempts else None,
            None if snapshot.following else (f"showing #{selected}; esc follows the agent", WARN),
        )
        why = "The first attempt is on its way." if snapshot.busy else "Nothing has been tried."
        self._table.show(history.attempts[::-1], why_empty=why, select=selected)
        self._audit.set_class(subject is None, "empty")
        self._audit.show(audit.summary(history, subject) if subject else [], anchor=0)

    def on_table_moved(self) -> None:
        if attempt := self._table.current:
            self.link.look_at(attempt=attempt.number)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "audit" or bool(self.snapshot and self.snapshot.subject)

    def action_audit(self) -> None:
        assert self.snapshot and self.snapshot.subject
        subject = self.snapshot.subject
        blocks = audit.in_full(self.snapshot.history, subject)
        self.app.push_screen(Reader(f"Audit of #{subject.attempt.number}", blocks))

    def _number(self, attempt: Attempt) -> Part:
        best = self.snapshot.history.best if self.snapshot else None
        star = "★ " if best and best.number == attempt.number else ""
        return line((star, GOOD), (str(attempt.number), ACCENT if attempt.number in self._lineage else ""))

    def _verdict(self, attempt: Attempt) -> Part:
        if attempt.verdict:
            return figures.verdict_label(attempt.verdict)
        return ("judging…", WARN) if self.snapshot and self.snapshot.busy else ("not judged", MUTED)


def _origin(attempt: Attempt) -> Part:
    if attempt.repairs:
        return f"fix {attempt.repairs}"
    return f"#{attempt.parent}" if attempt.parent else _NOTHING


def _speedup(attempt: Attempt) -> Part:
    timing = attempt.timing
    if timing is None:
        return _NOTHING
    return figures.ratio(timing.speedup, timing.source), "bold" if timing.beats() else MUTED
