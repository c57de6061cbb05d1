"""The kernel: as it is written, and then against the one that it changed."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from kcopilot.core.session import CRITICS
from kcopilot.tui import figures
from kcopilot.tui.listing import Line, Listing
from kcopilot.tui.live.link import Link
from kcopilot.tui.live.snapshot import Draft, Snapshot, Subject
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import BAD, GOOD, MUTED, WARN, Block, cell, line, note, paragraph, shorten
from kcopilot.tui.widgets.page import Page

_SIGNS = {"added": ("+", GOOD), "removed": ("-", BAD)}
_KERNEL_MARKS = ("@triton.", "__global__")
_ERROR_LENGTH = 200
_GUTTER = 6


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
            self._code.show(_blocks(snapshot.task_listing))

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
        blocks = _blocks(draft.listing) or [note(draft.thinking.strip() or "Nothing has arrived yet.")]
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
        fault = attempt.evaluation if attempt.failed else None
        blocks = _blocks(listing, fault.line if fault else None)
        anchor = _most_telling(listing, fault.line if fault else None)
        if fault and fault.line and listing[anchor].number == fault.line:
            cause = shorten(figures.cause(fault).partition("\n")[0], _ERROR_LENGTH)
            blocks.insert(anchor + 1, paragraph((cause, BAD), lead=("     └ ", BAD)))
        is_new = self._is_new((attempt.number, diff is None, fault and fault.line))
        self._code.show(blocks, anchor=anchor if is_new else None)

    def _is_new(self, view: object) -> bool:
        earlier, self._scrolled_for = self._scrolled_for, view
        return view != earlier


def _draft(snapshot: Snapshot) -> Draft | None:
    return snapshot.draft if snapshot.following else None


def _most_telling(listing: Listing, error_line: int | None) -> int:
    """The index of the error, or else of the first change, or else of the first kernel."""
    errors = [i for i, item in enumerate(listing) if error_line and item.number == error_line]
    kernels = [i for i, item in enumerate(listing) if any(m in item.content.plain for m in _KERNEL_MARKS)]
    changes = [i for i, item in enumerate(listing) if item.kind in _SIGNS]
    # A change above the first kernel is usually to the file's docstring.
    changes_in_code = [index for index in changes if kernels and index >= kernels[0]]
    return (errors or changes_in_code or changes or kernels or [0])[0]


def _blocks(listing: Listing, error_line: int | None = None) -> list[Block]:
    return [
        paragraph(item.content)
        if item.kind == "prose"
        else _code_line(item, faulty=error_line is not None and item.number == error_line)
        for item in listing
    ]


def _code_line(item: Line, *, faulty: bool) -> Block:
    def rows(width: int) -> Iterator[Content]:
        sign, colour = ("✗", BAD) if faulty else _SIGNS.get(item.kind, (" ", ""))
        label = str(item.number or "")
        for piece in _wrapped(item.content, max(width - _GUTTER, _GUTTER)):
            row = line((f"{label:>4}", MUTED), (sign, colour), " ", piece)
            yield cell(row, width).stylize_before(f"on {colour} {28 if faulty else 13}%") if colour else row
            label, sign = "", " "

    return rows


def _wrapped(code: Content, width: int) -> Iterable[Content]:
    """A long line goes on under its own indentation, so that nothing is out of sight."""
    if code.cell_length <= width:
        return [code]
    depth = len(code.plain) - len(code.plain.lstrip())
    indent = " " * min(depth, width // 2)
    first, *rest = code[depth:].wrap(width - len(indent) - 2)
    return [line(indent, first), *(line(indent, ("↪ ", MUTED), piece) for piece in rest)]
