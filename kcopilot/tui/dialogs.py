"""What opens over a screen: a text to read, a question, or a choice."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Input, Static

from kcopilot.tui.errors import describe_error
from kcopilot.tui.text import BAD, MUTED, Block, Part, joined, line, text
from kcopilot.tui.widgets.page import LongPage
from kcopilot.tui.widgets.table import Column, Table

Answer = TypeVar("Answer")

MOST_TYPED = 2_000


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,enter,question_mark", "dismiss", "close"),
        Binding("y", "copy", "copy"),
    ]

    def __init__(self, title: str, blocks: Iterable[Block], *, original: str = "") -> None:
        """`original` is what `y` copies."""
        super().__init__()
        self.page = LongPage(classes="dialog")
        self.show(title, blocks, original=original)

    def compose(self) -> ComposeResult:
        yield self.page

    def show(self, title: Part, blocks: Iterable[Block], *, original: str = "", keys: str = "") -> None:
        self._original = original
        self.page.border_title = line(title)
        self.page.border_subtitle = joined([keys, "↑↓ scroll", "y copy" if original else None, "esc close"])
        self.page.show(blocks, anchor=0)

    def action_copy(self) -> None:
        if self._original:
            self.app.copy_to_clipboard(self._original)


class Question(ModalScreen[Answer]):
    """It stays open, with the reason, while `accept` raises, and is dismissed with what that returns."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]
    KEYS = "enter confirm · esc cancel"

    def __init__(
        self, title: str, hint: str, default: str, accept: Callable[[str], Awaitable[Answer]]
    ) -> None:
        super().__init__()
        self._title = title
        self._hint = Static(text((hint, MUTED)))
        self._input = Input(default, max_length=MOST_TYPED, compact=True)
        self._accept = accept

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = line(self._title)
            box.border_subtitle = line(self.KEYS)
            yield from self.fields()
            yield self._hint

    def render_lines(self, crop: Region) -> list[Strip]:
        """The screen beneath, as it is. Textual would draw it anew in order to tint it, at every key."""
        beneath = (
            self.app.screen_stack[max(self.app.screen_stack.index(self) - 1, 0)] if self.is_active else self
        )
        if beneath is self or beneath.size != self.size:
            return super().render_lines(crop)
        rows = beneath._compositor.render_strips()[crop.y : crop.bottom]
        return [row.crop(crop.x, crop.right) for row in rows]

    def fields(self) -> ComposeResult:
        yield self._input

    async def on_input_submitted(self) -> None:
        await self.submit()

    def answer(self) -> str:
        return self._input.value.strip()

    async def submit(self) -> None:
        if not self.is_active:
            return
        try:
            answer = await self._accept(self.answer())
        except Exception as error:
            self.complain(error)
        else:
            self.dismiss(answer)

    def complain(self, error: Exception) -> None:
        self._hint.update(text((describe_error(error), BAD)))


class Option(NamedTuple):
    value: str
    label: Part
    detail: Part = ""


class Chooser(Question[Answer]):
    """Typing narrows the options down. If it leaves none, what was typed is the answer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]
    KEYS = "↑↓ choose · enter confirm · esc cancel"

    def __init__(
        self,
        title: str,
        hint: str,
        options: Sequence[Option],
        accept: Callable[[str], Awaitable[Answer]],
        *,
        why_empty: str,
        narrows: bool = True,
    ) -> None:
        """Unless it `narrows`, anything typed is the answer."""
        super().__init__(title, hint, "", accept)
        widest = max((line(option.label).cell_length for option in options), default=0)
        columns: list[Column[Option]] = [Column("", lambda option: option.label)]
        if any(option.detail for option in options):
            columns = [Column("", lambda o: o.label, min(widest, 32)), Column("", lambda o: o.detail)]
        self._table = Table(columns, key=lambda option: option.value, headed=False)
        self._table.can_focus = False
        self._table.styles.height = min(max(len(options), 1), 10)
        self._input.placeholder = "Type to narrow the list" if narrows else "Type your own, or choose below"
        self._options, self._why_empty, self._narrows = options, why_empty, narrows
        self.on_input_changed()

    def fields(self) -> ComposeResult:
        yield self._input
        yield self._table

    def on_input_changed(self) -> None:
        words = self._input.value.lower().split()
        left = [
            option
            for option in self._options
            if all(
                self._narrows and word in line(option.label, option.detail).plain.lower() for word in words
            )
        ]
        left.sort(key=lambda option: not all(word in option.value.lower() for word in words))
        self._table.show(left, why_empty=self._why_empty, select=left[0].value if left else None)

    def action_move(self, rows: int) -> None:
        self._table.action_move(rows)

    def answer(self) -> str:
        return self._table.current.value if self._table.current else super().answer()
