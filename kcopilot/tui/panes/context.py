"""The next prompt: how its budget is spent, what is in it, and what was left out and why."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from kcopilot.agent import History
from kcopilot.core.memory import Decision, WorkingSet
from kcopilot.core.session import Briefing
from kcopilot.tui import figures
from kcopilot.tui.live.follower import Follower
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.pane import Pane
from kcopilot.tui.text import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    Block,
    cell,
    heading,
    joined,
    line,
    note,
    paragraph,
    spread,
)
from kcopilot.tui.widgets.page import Page

# The letter stands in for the colour where there is none.
_LOOKS = {
    "rules": ("R", "$foreground 45%"),
    "task": ("T", "$secondary"),
    "kernel": ("K", "$primary"),
    "errors": ("E", BAD),
    "profile": ("P", "$accent"),
    "history": ("H", "$foreground 80%"),
    "hints": ("I", "$warning 60%"),
    "plan": ("N", "$secondary 60%"),
    "diagnosis": ("D", "$error 60%"),
    "population": ("O", "$primary 60%"),
    "pins": ("!", WARN),
    "memory": ("M", GOOD),
    "free": ("·", "$foreground 12%"),
}
_OTHER_EVIDENCE = ("V", "$accent")
_LEGEND_WIDTH = 14
_MOST_DROPPED = 40
# Exclusions that the engineer caused, or can cure with a larger budget, are listed first.
_TELLING_REASONS = ("evicted", "does not fit")


class _Slice(NamedTuple):
    name: str
    tokens: int
    fill: Content
    swatch: Content


class ContextPane(Pane):
    TITLE = "Context"
    ABOUT = (
        "The next prompt against its token budget. The task, kernel and latest evidence go in first, then "
        "pins, then the entries that earn their place. The built-in proposer reads no prompt: memory steers "
        "it through the choice of skill, and this is what a model would be sent."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.prompt", show=False)]

    def __init__(self, number: int, follower: Follower) -> None:
        super().__init__(number, follower)
        self._page = Page()

    def compose(self) -> ComposeResult:
        yield self._page

    def inputs(self, snapshot: Snapshot) -> object:
        history = snapshot.history
        waits_for = (history.unjudged, snapshot.draft is None, history.session.spec is None)
        return snapshot.preview, snapshot.packing_failure, history.usage, waits_for, snapshot.phase

    def draw(self, snapshot: Snapshot) -> None:
        preview = snapshot.preview
        working_set = preview.working_set if preview else None
        self.set_class(bool(snapshot.packing_failure or (preview and preview.problem)), "alarmed")
        self.border_subtitle = line(_spending(snapshot.history))
        if snapshot.packing_failure:
            self.entitle(("cannot be packed", BAD))
            self._page.show([paragraph((snapshot.packing_failure, BAD))])
        elif preview and working_set:
            which = "prompt then" if snapshot.position else "next prompt"
            self.entitle(f"{which} {_usage(working_set)}")
            slices = _slices(working_set, self.app.no_color)
            self._page.show([_breakdown(slices), _plan(preview, snapshot), *_contents(working_set)])
        elif preview:
            self.entitle(("over budget", BAD))
            self._page.show([paragraph((preview.problem or "", BAD)), note("Press b to change the budget.")])
        else:
            self.entitle()
            self._page.show([note(_why_no_prompt(snapshot))])

    def tab_badge(self) -> Content:
        return line(("✗ ", BAD)) if self.has_class("alarmed") else Content()


def context_in_a_line(snapshot: Snapshot, width: int, no_color: bool) -> Content:
    """For when the pane is only a tab."""
    working_set = snapshot.preview.working_set if snapshot.preview else None
    if working_set is None:
        return line(("over budget", BAD) if snapshot.preview else ("no prompt yet", MUTED))
    label = f" {_usage(working_set)}"
    return _bar(_slices(working_set, no_color), width - len(label)) + label


def _why_no_prompt(snapshot: Snapshot) -> str:
    if snapshot.position:
        return "No prompt was ever packed in this session."
    if snapshot.session.spec:
        return "Packing the next prompt…"
    return "The first prompt is packed once the worker has read the task."


def apportion(amounts: Sequence[int], cells: int) -> list[int]:
    """Shares that add up to `cells`. Where there are enough, nothing above zero goes without one."""
    total = sum(amounts)
    if total <= 0 or cells <= 0:
        return [0] * len(amounts)
    exact = [amount * cells / total for amount in amounts]
    least = int(sum(amount > 0 for amount in amounts) <= cells)
    shares = [max(int(share), least) if share else 0 for share in exact]
    places = range(len(shares))
    while sum(shares) < cells:
        shares[max(places, key=lambda i: exact[i] - shares[i])] += 1
    while sum(shares) > cells:
        shares[min((i for i in places if shares[i] > 1), key=lambda i: exact[i] - shares[i])] -= 1
    return shares


def _usage(working_set: WorkingSet) -> str:
    used = figures.tokens(working_set.tokens, calibrated=False)
    return f"{used} of {figures.tokens(working_set.budget)}"


def _spending(history: History) -> str:
    usage = history.usage
    if history.session.options.model is None:
        return "no model calls" if history.session.options.proposer == "builtin" else "cost unknown"
    written = figures.tokens(usage.output, calibrated=usage.complete)
    return f"{figures.tokens(usage.prompt)} in · {written} out · {figures.cost(history)}"


def _slices(working_set: WorkingSet, no_color: bool) -> list[_Slice]:
    sizes = [(section.name, section.tokens) for section in working_set.sections if section.tokens > 0]
    slices = []
    for name, tokens in [*sizes, ("free", working_set.budget - working_set.tokens)]:
        letter, colour = _LOOKS.get(name, _OTHER_EVIDENCE)
        fill, swatch = (line(letter if no_color else (shape, colour)) for shape in "█■")
        slices.append(_Slice(name, tokens, fill, swatch))
    return slices


def _bar(slices: list[_Slice], width: int) -> Content:
    shares = apportion([piece.tokens for piece in slices], width)
    cells = (piece.fill for piece, share in zip(slices, shares, strict=True) for _ in range(share))
    return Content().join(cells).simplify()


def _breakdown(slices: list[_Slice]) -> Block:
    """The bar, above its legend."""

    def rows(width: int) -> Iterator[Content]:
        yield _bar(slices, width)
        across = max((width + 1) // (_LEGEND_WIDTH + 1), 1)
        labels = [
            line(piece.swatch, f" {piece.name} ", (figures.tokens(piece.tokens, calibrated=False), MUTED))
            for piece in slices
        ]
        for start in range(0, len(labels), across):
            yield line(*(cell(label, (width + 1) // across) for label in labels[start : start + across]))

    return rows


def _plan(preview: Briefing, snapshot: Snapshot) -> Block:
    if snapshot.position:
        return paragraph(_describe(preview), lead=("For: ", MUTED))
    if awaited := snapshot.history.unjudged:
        return paragraph(f"depends on the verdict on #{awaited.number}", lead=("Next: ", MUTED))
    if snapshot.draft:
        return paragraph("depends on the reply that is arriving", lead=("Next: ", MUTED))
    lead = "Would be next: " if snapshot.phase == "finished" else "Next: "
    return paragraph(_describe(preview), lead=(lead, MUTED))


def _describe(preview: Briefing) -> Content:
    plan = preview.plan
    target = plan.repairs or plan.parent
    action = plan.role.replace("_", " ") + (f" on #{target}" if target else "")
    return joined([action, (plan.skill, "bold") if plan.skill else None])


def _contents(working_set: WorkingSet) -> Iterator[Block]:
    included = [decision for decision in working_set.decisions if decision.included]
    dropped = [decision for decision in working_set.decisions if not decision.included]
    dropped.sort(key=lambda decision: not decision.reason.startswith(_TELLING_REASONS))
    telling = sum(decision.reason.startswith(_TELLING_REASONS) for decision in dropped)
    yield paragraph(joined([f"{len(included)} in", f"{len(dropped)} left out"]), lead=("Entries: ", MUTED))
    for section in working_set.sections:
        if section.cut:
            yield paragraph(f"{section.name}: {section.cut}", lead=("✂ ", WARN))
    pins = [decision for decision in included if decision.reason == "pinned"]
    chosen = [decision for decision in included if decision.reason != "pinned"]
    yield from map(_decision, [*pins, *dropped[:telling], *chosen])
    if rest := dropped[telling:]:
        yield heading("Also left out" if telling else "Left out")
        yield from map(_decision, rest[:_MOST_DROPPED])
    if len(rest) > _MOST_DROPPED:
        yield note(f"And {len(rest) - _MOST_DROPPED} more. The Memory pane has each one's reason.")


def _decision(decision: Decision) -> Block:
    reason = (f" {decision.reason}", WARN if decision.reason == "pinned" else MUTED)
    if not decision.included:
        return paragraph(decision.id, reason, lead=("- ", BAD))
    tokens = line((figures.tokens(decision.tokens, calibrated=False), MUTED))
    return spread(line(("+ ", GOOD), decision.id, reason), tokens)
