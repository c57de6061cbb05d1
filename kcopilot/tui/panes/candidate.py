"""The kernel: as it is written, and then against the one that it changed."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from kcopilot.core.session import CRITICS
from kcopilot.tui import figures
from kcopilot.tui.code import code_blocks, marks_of, most_telling
from kcopilot.tui.listing import Listing
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Against, Draft, Snapshot, Subject
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import BAD, GOOD, WARN, line, note, paragraph, shorten
from kcopilot.tui.widgets.page import Page

_IDEA_LENGTH = 400
_PURPOSES = {
    "planner": "plans how to improve",
    "diagnoser": "looks for the fault in",
    "repairer": "repairs",
    "explainer": "answers your question about",
}


class CandidatePane(Pane):
    TITLE = "Candidate"
    ABOUT = (
        "The selected attempt's code, or a model's reply as it arrives. + and - mark what changed since its "
        "parent (for a repair, since the failure), or against the best. ✗ marks the line that an error "
        "points at, and ! those where Nsight Compute found the time going."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "diff('parent')", "diff parent", tooltip="Show the diff against the parent"),
        Binding("d", "diff('best')", "diff best", tooltip="Show the diff against the best kernel"),
        Binding("d", "diff('nothing')", "hide diff", tooltip="Show the code without the diff"),
    ]

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        self._caption = Page(classes="caption", focusable=False)
        self._code = Page(id="code")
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
            self._code.show(code_blocks(snapshot.task_listing), anchor=0 if self._is_new("task") else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The key goes round the comparisons that there are."""
        subject = self.snapshot.subject if self.snapshot and not _draft(self.snapshot) else None
        if not (subject and subject.bases):
            return False
        ring = [*subject.bases, "nothing"]
        return parameters == (ring[(ring.index(subject.against) + 1) % len(ring)],)

    def action_diff(self, against: Against) -> None:
        self.follower.look_at(against=against)

    def _draw_draft(self, draft: Draft) -> None:
        plan = draft.call.plan
        doing = "writing" if draft.call.reply else "thinking" if draft.thinking else "waiting for the model"
        self.entitle(
            (doing, WARN), f"{figures.counted(draft.others, 'more call')} in flight" if draft.others else None
        )
        target = f"#{plan.repairs or plan.parent}"
        if plan.role in CRITICS:
            purpose = "The model reviews the last steps, to improve its memory."
        elif plan.repairs or plan.parent:
            purpose = f"The model {_PURPOSES.get(plan.role, 'improves')} {target}."
        else:
            purpose = "The model writes a kernel."
        self._caption.show([note(purpose)])
        blocks = code_blocks(draft.listing) or [note(draft.thinking.strip() or "Nothing has arrived yet.")]
        # Keep to the end, unless the engineer has scrolled away from it to read.
        keeps_up = self._is_new(("call", draft.call.id)) or self._code.is_vertical_scroll_end
        self._code.show(blocks, anchor=len(blocks) if keeps_up else None)

    def _draw_attempt(self, subject: Subject, snapshot: Snapshot) -> None:
        attempt, best = subject.attempt, snapshot.history.best
        diff, base = subject.diff, subject.bases.get(subject.against)
        self.entitle(
            f"#{attempt.number}",
            ("★ best", GOOD) if best and best.number == attempt.number else None,
            f"diff against {'the best, ' * (subject.against == 'best')}#{base.number}" if base else None,
            _changes(diff) if diff else None,
        )
        self._caption.show([paragraph((shorten(attempt.idea, _IDEA_LENGTH), "italic"))])
        listing = diff or subject.listing
        marks = marks_of(attempt.evaluation)
        is_new = self._is_new((attempt.number, subject.against, tuple(marks)))
        self._code.show(code_blocks(listing, marks), anchor=most_telling(listing, marks) if is_new else None)

    def _is_new(self, view: object) -> bool:
        earlier, self._scrolled_for = self._scrolled_for, view
        return view != earlier


def _draft(snapshot: Snapshot) -> Draft | None:
    return snapshot.draft if snapshot.following else None


def _changes(diff: Listing) -> Content:
    added, removed = (sum(item.kind == kind for item in diff) for kind in ("added", "removed"))
    return line((f"+{added}", GOOD), " ", (f"-{removed}", BAD))
