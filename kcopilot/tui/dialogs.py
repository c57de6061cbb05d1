"""What opens over a screen: a text to read, or a question."""

from collections.abc import Awaitable, Callable, Iterable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from kcopilot.tui.live.link import describe_error
from kcopilot.tui.text import BAD, MUTED, Block, line, text
from kcopilot.tui.widgets.page import LongPage

Answer = TypeVar("Answer")


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter,question_mark", "dismiss", "close")]

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        super().__init__()
        self._page = LongPage(classes="dialog")
        self._page.border_title = line(title)
        self._page.border_subtitle = line("↑↓ scroll · esc close")
        self._page.show(blocks)

    def compose(self) -> ComposeResult:
        yield self._page


class Question(ModalScreen[Answer]):
    """It stays open, with the reason, while `accept` raises, and is dismissed with what that returns."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]

    def __init__(
        self, title: str, hint: str, default: str, accept: Callable[[str], Awaitable[Answer]]
    ) -> None:
        super().__init__()
        self._title = title
        self._hint = Static(text((hint, MUTED)))
        self._default = default
        self._accept = accept

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = line(self._title)
            box.border_subtitle = line("enter confirm · esc cancel")
            yield Input(self._default, max_length=1024, compact=True)
            yield self._hint

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if not self.is_active:
            return
        try:
            answer = await self._accept(event.value.strip())
        except Exception as error:
            self._hint.update(text((describe_error(error), BAD)))
        else:
            self.dismiss(answer)
