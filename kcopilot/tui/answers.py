"""Readers that open at once and fill when the driver answers: "why?", and a kernel's machine code."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content, Span

from kcopilot.core.session import Attempt, Event
from kcopilot.tui import figures
from kcopilot.tui.code import code_blocks
from kcopilot.tui.dialogs import Option, Reader
from kcopilot.tui.errors import describe_error
from kcopilot.tui.listing import reply_listing
from kcopilot.tui.text import (
    ACCENT,
    BAD,
    MUTED,
    Block,
    blank,
    clip,
    heading,
    joined,
    line,
    note,
    paragraph,
    plain,
)

_INSTRUCTION = re.compile(
    r"^\s*(?:/\*\w+\*/|[\w-]{1,2}:[\w:-]+)?\s*(?:@!?%?\w+\s+)?([A-Za-z][\w.:]*)(?=\s|;)[^;]*;"
)
_REMARK = re.compile(r"//.*|/\*.*?\*/|^\s*\.\w+.*|^[\w-]{1,2}:[\w:-]+")
_ADDRESS = re.compile(r"^ +(/\*\w+\*/) +")
_MOVES_DATA = re.compile(r"(?:ld|st|cp|red|atom|LD|ST|UTMA|RED|ATOM)")
_MOST_OPCODES = 8


class AnswerReader(Reader):
    def __init__(self, title: str, waiting: str, ask: Callable[[], Awaitable[Event]]) -> None:
        super().__init__(title, [note(waiting)])
        self._title = title
        self._ask = ask
        self._waiting = True
        self._so_far = ""

    def on_mount(self) -> None:
        self.run_worker(self._wait())

    def show_answer(self, event: Event) -> None:
        self.show(self._title, answer_blocks(event), original=event.text)

    def show_so_far(self, question: str, reply: str) -> None:
        if self._waiting and reply != self._so_far:
            self._so_far = reply
            self.page.show([paragraph((question, "bold")), blank, paragraph(reply), note("…")])

    async def _wait(self) -> None:
        try:
            self.show_answer(await self._ask())
        except Exception as error:
            self.show(self._title, [paragraph((describe_error(error), BAD))])
        self._waiting = False


class AssemblyReader(AnswerReader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab,a", "switch", show=False, priority=True)]
    _event: Event | None = None
    _form = "ptx"

    def show_answer(self, event: Event) -> None:
        self._event, form = event, self._form
        kernels = event.data.get("kernels") or []
        if not kernels:
            self.show(self._title, [paragraph(event.text or "It launches no kernel of its own.")])
            return
        blocks = [block for kernel in kernels for block in _assembly(kernel["name"], kernel.get(form), form)]
        original = "\n".join(kernel.get(form) or "" for kernel in kernels)
        other = "SASS" if form == "ptx" else "PTX"
        self.show(f"{self._title} · {form.upper()}", blocks, original=original, keys=f"tab {other}")

    def action_switch(self) -> None:
        self._form = "sass" if self._form == "ptx" else "ptx"
        if self._event:
            self.show_answer(self._event)


def answer_blocks(event: Event) -> Iterator[Block]:
    yield paragraph((str(event.data.get("question") or "Why?"), "bold"))
    yield blank
    yield lambda width: (row for block in code_blocks(reply_listing(event.text)) for row in block(width))
    yield blank
    by = event.data.get("by")
    yield note(
        f"Answered by {by}." if by else "From the diagnosis and the audit of skills; no model was asked."
    )


def questions_about(attempt: Attempt, *, metrics_first: bool) -> list[Option]:
    """One for the kernel, and one for each figure that the panes show of it."""
    evaluation = attempt.evaluation
    general = ["Why did it fail?"] if attempt.failed else ["Why is it no faster?"] if attempt.timing else []
    general += [f"Why was {attempt.skill} chosen?" if attempt.skill else "Why is it written this way?"]
    metrics = []
    if profile := evaluation.profile if evaluation else None:
        for name, share in (("bandwidth", profile.bandwidth_pct), ("compute", profile.compute_pct)):
            if share is not None:
                metrics.append(f"Why is {name} at {figures.percent(share, profile.source)} of peak?")
        for kernel in profile.kernels[:1]:
            if kernel.occupancy_pct is not None:
                metrics.append(f"Why is occupancy {kernel.occupancy_pct:.0f}%?")
            if kernel.registers is not None:
                spills = f", with {figures.size(kernel.spill_bytes)} of spills" if kernel.spill_bytes else ""
                metrics.append(f"Why does it take {kernel.registers} registers{spills}?")
            if stalls := kernel.counters.stalls if kernel.counters else None:
                metrics.append(f"Why do its warps stall on {max(stalls, key=stalls.__getitem__)}?")
    questions = [*metrics, *general] if metrics_first else [*general, *metrics]
    return [Option(question, question) for question in questions]


def _assembly(name: str, code: str | None, form: str) -> Iterator[Block]:
    yield heading(name)
    if not code:
        yield note(f"There is no {form.upper()} for this kernel on this target.")
        return

    def rows(width: int) -> Iterator[Content]:
        lines = [_ADDRESS.sub(r"\1  ", row[:1000]) for row in plain(clip(code)).split("\n") if row.strip()]
        opcodes = Counter(match[1] for match in map(_INSTRUCTION.match, lines) if match)
        moves = [(opcode, count) for opcode, count in opcodes.most_common() if _MOVES_DATA.match(opcode)]
        counts = (line((opcode, ACCENT), f" ×{count}") for opcode, count in moves[:_MOST_OPCODES])
        yield from paragraph(joined([figures.counted(opcodes.total(), "instruction"), *counts]))(width)
        yield Content()
        for row in lines:
            yield from paragraph(_highlighted(row))(width)

    yield from (rows, blank)


def _highlighted(row: str) -> Content:
    """Loads and stores stand out, as their widths are what one most often comes to see."""
    spans = [Span(*remark.span(), MUTED) for remark in _REMARK.finditer(row)]
    if match := _INSTRUCTION.match(row):
        spans.append(Span(*match.span(1), f"bold {ACCENT}" if _MOVES_DATA.match(match[1]) else "$accent"))
    return Content(row, spans)
