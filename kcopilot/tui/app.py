"""The application: which screen is up, the theme, the palette and the toasts."""

import os
from collections.abc import Iterator
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.agent.bench import EvaluatorFactory
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.tui import themes
from kcopilot.tui.keys import commands
from kcopilot.tui.live.link import Link
from kcopilot.tui.picker import Picker
from kcopilot.tui.session_screen import SessionScreen
from kcopilot.tui.terminal import ForgivingDriver
from kcopilot.tui.text import plain, shorten

_TOAST_LENGTH = 600


class CopilotApp(App[UserError]):
    """It returns the error if the session that it was opened on has a task that cannot be used."""

    TITLE = "kcopilot"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("colon", "command_palette", "commands"),
        Binding("t", "switch_theme", show=False, tooltip="Switch between the light and dark themes"),
        Binding("q", "quit", "quit", tooltip="Quit; the session can be resumed"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(
        self, settings: Settings, session: int | None = None, *, evaluator: EvaluatorFactory = Evaluator
    ) -> None:
        # Only with the terminal's own colours does Textual drop colour for NO_COLOR, rather than grey it.
        super().__init__(driver_class=ForgivingDriver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session = session
        """The last to have been opened."""
        self._settings = settings
        self._evaluator = evaluator
        self._picker: Picker | None = None
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = themes.COLOURLESS if self.no_color else themes.DARK.name

    def on_mount(self) -> None:
        if self.session is None:
            self._show_picker()
        else:
            self.open_session(self.session, drive=True)

    def open_session(self, session: int, *, drive: bool) -> None:
        self.session = session
        link = Link(self._settings.db, session, self._evaluator)
        self.push_screen(SessionScreen(link, drive=drive), self._after_session)

    def notify(self, message: str, **options: Any) -> None:
        """Every toast is plain text, whoever raises it."""
        options["markup"] = False
        super().notify(plain(shorten(message, _TOAST_LENGTH)), **options)

    def get_key_display(self, binding: Binding) -> str:
        """Many fonts lack the sign that Textual has for enter."""
        return super().get_key_display(binding).replace("⏎", "enter")

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        yield from commands(screen)
        if isinstance(screen, SessionScreen):
            for pane in screen.board.panes:
                yield from commands(pane, f"in {pane.TITLE}")
        yield from commands(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch_theme" or not self.no_color

    def action_switch_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def _show_picker(self) -> None:
        if self._picker is None:
            self._picker = Picker(self._settings, self.open_session)
            self.push_screen(self._picker)

    def _after_session(self, error: UserError | None) -> None:
        if error and self._picker is None:
            self.exit(error)
            return
        self._show_picker()
        if error:
            self.notify(str(error), severity="error", timeout=20)
