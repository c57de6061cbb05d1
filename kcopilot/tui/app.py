"""The application: which screen is up, the theme, the palette and the toasts."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.tui import pacing, themes
from kcopilot.tui.board_screen import BoardScreen, Outcome
from kcopilot.tui.figures import counted
from kcopilot.tui.keys import commands
from kcopilot.tui.live.link import Link
from kcopilot.tui.picker import Picker
from kcopilot.tui.session_screen import SessionScreen
from kcopilot.tui.terminal import ForgivingDriver
from kcopilot.tui.text import plain, shorten

if TYPE_CHECKING:
    from kcopilot.agent.bench import EvaluatorFactory

Opening = Literal["live", "replay", "course"]
_TOAST_LENGTH = 600


class CopilotApp(App[UserError]):
    """It returns the error if the session that it was opened on has a task that cannot be used."""

    TITLE = "kcopilot"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("colon", "command_palette", "commands"),
        Binding("t", "switch_theme", show=False, tooltip="Switch between the light and dark themes"),
        Binding("q", "quit", "quit", tooltip="Quit; everything is kept"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(
        self,
        settings: Settings,
        session: int | None = None,
        *,
        opening: Opening = "live",
        lesson: str | None = None,
        evaluator: "EvaluatorFactory | None" = None,
    ) -> None:
        # Only with the terminal's own colours does Textual drop colour for NO_COLOR, rather than grey it.
        super().__init__(driver_class=ForgivingDriver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session: int | None = None
        """The last to have been opened live."""
        self._first = (opening, session, lesson)
        self._settings = settings
        self._evaluator = evaluator
        self._sweeper = pacing.Sweeper()
        self._picker: Picker | None = None
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = themes.COLOURLESS if self.no_color else themes.remembered()

    def on_mount(self) -> None:
        self.set_interval(pacing.CHECK_SECONDS, self._sweeper.sweep_if_quiet)
        opening, session, lesson = self._first
        if opening == "course":
            self.open_course(lesson)
        elif session is None:
            self._show_picker()
        elif opening == "replay":
            self.open_replay(session)
        else:
            self.open_session(session, drive=True)

    def open_session(self, session: int, *, drive: bool) -> None:
        self.session = session
        link = Link(self._settings.db, session, self._settings.site_options(), self._evaluator)
        self.push_screen(SessionScreen(link, drive=drive), self._after_session)

    def open_replay(self, session: int) -> None:
        from kcopilot.tui.live.playback import Playback
        from kcopilot.tui.replay_screen import ReplayScreen

        self.push_screen(ReplayScreen(Playback(self._settings.db, session)), self._after_session)

    def open_course(self, lesson: str | None) -> None:
        from kcopilot.tui.course import CourseScreen

        self.push_screen(CourseScreen(self._settings, lesson=lesson), lambda _: self._show_picker())

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self._sweeper.note_input()
        elif isinstance(event, events.Paste):
            # A field would send what it holds to the terminal as it is.
            event.text = plain(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        await super().on_event(event)

    def copy_to_clipboard(self, text: str) -> None:
        """By OSC 52, which crosses SSH. A terminal never says whether it took the text."""
        super().copy_to_clipboard(text.encode(errors="replace").decode())
        lines = counted(len(text.splitlines()), "line")
        tmux = " tmux needs `set -g set-clipboard on`." if "TMUX" in os.environ else ""
        self.notify(f"Sent {lines} to the terminal's clipboard.{tmux}", timeout=4)

    def notify(self, message: str, **options: Any) -> None:
        """Every toast is plain text, whoever raises it."""
        options["markup"] = False
        super().notify(plain(shorten(message, _TOAST_LENGTH)), **options)

    def get_key_display(self, binding: Binding) -> str:
        """Many fonts lack the sign that Textual has for enter."""
        return super().get_key_display(binding).replace("⏎", "enter")

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        yield from commands(screen)
        if isinstance(screen, BoardScreen):
            for pane in screen.board.panes:
                yield from commands(pane, f"in {pane.TITLE}")
        yield from commands(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch_theme" or not self.no_color

    def action_switch_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name
        themes.remember(self.theme)

    def _show_picker(self) -> None:
        if self._picker is None:
            self._picker = Picker(self._settings, self)
            self.push_screen(self._picker)

    def _after_session(self, outcome: Outcome) -> None:
        if isinstance(outcome, int):
            self.open_session(outcome, drive=False)
        elif outcome and self._picker is None:
            self.exit(outcome)
        else:
            self._show_picker()
            if outcome:
                self.notify(str(outcome), severity="error", timeout=20)
