"""The kernel: as it is written, and then against the one that it changed."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from kcopilot.core.session import CRITICS
from kcopilot.tui.code import code_blocks, marks_of, most_telling
from kcopilot.tui.live.link import Link
from kcopilot.tui.live.snapshot import Draft, Snapshot, Subject
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import GOOD, WARN, note, paragraph
from kcopilot.tui.widgets.page import Page


class CandidatePane(Pane):
    TITLE = "Candidate"
    ABOUT = (
        "The selected attempt's code, or a model's reply as it arrives. + and - mark what changed since its "
        "parent, or since the failure that it repairs. ✗ marks the line that an error points at."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "diff(False)", "hide diff", tooltip="Show the code without the diff"),
        Binding("d", "diff(True)", "diff", tooltip="Show the diff against the parent"),
    ]

    def __init__(self, number: int, link: Link) -> None:
        super().__init__(number, link)
        self._caption = Page(classes="caption", focusable=False)
        self._code = Page(id="code")
        self._wants_diff = True
        self._scrolled_for: object = None

    def compose(self) -> ComposeResult:
        yield self._caption
        yield self._code

    def inputs(self, snapshot: Snapshot) -> object:
        return _draft(snapshot), snapshot.subject, snapshot.phase, snapshot.history.best, snapshot.following

    def draw(self, snapshot: Snapshot) -> None:
        if draft := _draft(snapshot):
            self._draw_draft(draft)
        elif snapshot.subject:
            self._draw_attempt(snapshot.subject, snapshot)
        else:
            self.entitle("the task")
            why = "No kernel yet" if snapshot.busy else "No kernel has been written"
            self._caption.show([note(f"{why}. This is the PyTorch module to beat.")])
            self._code.show(code_blocks(snapshot.task_listing))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "diff":
            return True
        snapshot = self.snapshot
        has_diff = snapshot and snapshot.subject and snapshot.subject.diff and not _draft(snapshot)
        return bool(has_diff) and parameters != (self._wants_diff,)

    def action_diff(self, wanted: bool) -> None:
        assert self.snapshot
        self._wants_diff = wanted
        self.draw(self.snapshot)
        self.refresh_bindings()

    def _draw_draft(self, draft: Draft) -> None:
        plan = draft.call.plan
        doing = "writing" if draft.call.reply else "thinking" if draft.thinking else "waiting for the model"
        self.entitle((doing, WARN))
        if plan.role in CRITICS:
            purpose = "The model reviews the last steps, to improve its memory."
        elif plan.repairs:
            purpose = f"The model repairs #{plan.repairs}."
        else:
            purpose = f"The model improves #{plan.parent}." if plan.parent else "The model writes a kernel."
        self._caption.show([note(purpose)])
        blocks = code_blocks(draft.listing) or [note(draft.thinking.strip() or "Nothing has arrived yet.")]
        # Keep to the end, unless the engineer has scrolled away from it to read.
        keeps_up = self._is_new(("call", draft.call.id)) or self._code.is_vertical_scroll_end
        self._code.show(blocks, anchor=len(blocks) if keeps_up else None)

    def _draw_attempt(self, subject: Subject, snapshot: Snapshot) -> None:
        attempt, best = subject.attempt, snapshot.history.best
        diff = subject.diff if self._wants_diff else None
        self.entitle(
            f"#{attempt.number}",
            ("★ best", GOOD) if best and best.number == attempt.number else None,
            f"diff against #{subject.base.number}" if diff and subject.base else None,
        )
        self._caption.show([paragraph((attempt.idea, "italic"))])
        listing = diff or subject.listing
        marks = marks_of(attempt.evaluation)
        is_new = self._is_new((attempt.number, diff is None, tuple(marks)))
        self._code.show(code_blocks(listing, marks), anchor=most_telling(listing, marks) if is_new else None)

    def _is_new(self, view: object) -> bool:
        earlier, self._scrolled_for = self._scrolled_for, view
        return view != earlier


def _draft(snapshot: Snapshot) -> Draft | None:
    return snapshot.draft if snapshot.following else None
