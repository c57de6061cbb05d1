"""The verdict on an attempt: its cause first, then warnings, then the log."""

from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from kcopilot.core.evaluation import Evaluation, WorkloadVerdict
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Reader
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    blank,
    clip,
    heading,
    joined,
    line,
    note,
    paragraph,
    shorten,
)
from kcopilot.tui.widgets.page import Page

REASON_LENGTH = 200
"""The header has room for this much of why a session failed. A longer reason is shown here, whole."""
_MESSAGE_LENGTH = 1_500
_MOST_WARNINGS = 20
_LOG_LENGTH = 3_000


class CompilerPane(Pane):
    TITLE = "Compiler"
    ABOUT = "Whether the attempt built and matched the reference. If it did not: the cause, then the log."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "log", "full log", tooltip="Read the whole compiler log"),
    ]

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        self._page = Page()

    def compose(self) -> ComposeResult:
        yield self._page

    def inputs(self, snapshot: Snapshot) -> object:
        return snapshot.judged, snapshot.phase, snapshot.busy, snapshot.session

    def draw(self, snapshot: Snapshot) -> None:
        attempt, spec = snapshot.judged, snapshot.session.spec
        evaluation = attempt.evaluation if attempt else None
        task_notes = [paragraph(remark, lead=("task ", MUTED)) for remark in (spec.notes if spec else [])]
        self.set_class(bool(attempt and attempt.failed), "alarmed")
        if snapshot.phase == "failed" and len(reason := snapshot.session.reason or "") > REASON_LENGTH:
            self.entitle(("the session failed", BAD))
            self._page.show([paragraph(clip(reason, 4 * _LOG_LENGTH))], anchor=0)
        elif attempt and evaluation:
            warnings = figures.counted(len(evaluation.warnings), "warning")
            self.entitle(
                f"#{attempt.number}",
                figures.verdict_label(evaluation.verdict),
                (warnings, WARN) if evaluation.warnings else None,
            )
            self._page.show([*_findings(evaluation), *task_notes, *_log_excerpt(evaluation)], anchor=0)
        else:
            self.entitle(f"#{attempt.number}" if attempt else None)
            self._page.show([note(_why_no_verdict(snapshot)), *task_notes], anchor=0)

    def tab_badge(self) -> Content:
        attempt = self.snapshot.judged if self.snapshot else None
        return line(("✗ ", BAD)) if attempt and attempt.failed else Content()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        attempt = self.snapshot.judged if self.snapshot else None
        return action != "log" or bool(attempt and attempt.evaluation and attempt.evaluation.log)

    def action_log(self) -> None:
        attempt = self.snapshot.judged if self.snapshot else None
        assert attempt and attempt.evaluation
        blocks = [paragraph((attempt.evaluation.message, "bold")), blank, paragraph(attempt.evaluation.log)]
        self.app.push_screen(
            Reader(f"Log of #{attempt.number}", blocks, original=clip(attempt.evaluation.log))
        )


def _why_no_verdict(snapshot: Snapshot) -> str:
    if snapshot.judged is None:
        return "Nothing has been compiled yet. Errors and warnings appear here."
    when = "is being built and checked" if snapshot.busy else "will be judged when the session resumes"
    return f"#{snapshot.judged.number} {when}."


def _findings(evaluation: Evaluation) -> Iterator[Block]:
    colour = figures.verdict_colour(evaluation.verdict)
    sign = "✗" if colour == BAD else "!" if colour == WARN else "✓"
    place = f"line {evaluation.line}: " if evaluation.line else ""
    yield paragraph(
        (place, "bold"), shorten(figures.cause(evaluation), _MESSAGE_LENGTH), lead=(f"{sign} ", colour)
    )
    if evaluation.workloads:
        yield paragraph(joined(map(_workload, evaluation.workloads), "  "), lead="  ")
    for warning in evaluation.warnings[:_MOST_WARNINGS]:
        yield paragraph(shorten(warning, _MESSAGE_LENGTH), lead=("! ", WARN))


def _workload(workload: WorkloadVerdict) -> Content:
    if workload.verdict is None:
        return line((f"{workload.name}: not tried", MUTED))
    if workload.verdict.matches_reference:
        return line(("✓ ", GOOD), workload.name)
    return line(("✗ ", BAD), f"{workload.name}: ", figures.verdict_label(workload.verdict))


def _log_excerpt(evaluation: Evaluation) -> Iterator[Block]:
    """The end, since that is where a traceback has its cause."""
    if log := evaluation.log[-_LOG_LENGTH:].strip("\n"):
        yield heading("Log" if len(evaluation.log) <= _LOG_LENGTH else "End of the log")
        yield note(log)
