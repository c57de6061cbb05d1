"""The first screen: bundled examples to start, and past sessions to resume or view."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, Protocol

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.agent import LeaseHeldError, list_sessions, reopen_session, start_session
from kcopilot.core.errors import UserError
from kcopilot.core.session import SessionSummary
from kcopilot.core.settings import Settings
from kcopilot.evaluation.tasks import examples, load_task
from kcopilot.proposers.roster import choose_proposer
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Question, Reader
from kcopilot.tui.help import picker_help
from kcopilot.tui.live.link import describe_error
from kcopilot.tui.text import ACCENT, BAD, GOOD, MUTED, WARN, Part, line, note, paragraph
from kcopilot.tui.widgets.keybar import KeyBar
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Column, Table

_FIRST_EXAMPLE = "rmsnorm"
_STATUS_COLOURS = {"running": ACCENT, "finished": GOOD, "failed": BAD}
_BRAND = paragraph(
    ("kcopilot", f"bold {ACCENT}"), "  Pick a PyTorch module, and watch its GPU kernel get written."
)


def _best(session: SessionSummary) -> Part:
    return figures.ratio(session.best.speedup, session.best.source) if session.best else ("-", MUTED)


_EXAMPLE_COLUMNS: list[Column[tuple[str, str]]] = [
    Column("task", lambda example: (example[0], "bold"), 16),
    Column("what it is", lambda example: example[1]),
]
_SESSION_COLUMNS: list[Column[SessionSummary]] = [
    Column("#", lambda s: str(s.id), 3, right=True),
    Column("task", lambda s: (s.task, "bold")),
    Column("status", lambda s: (s.status, _STATUS_COLOURS.get(s.status, WARN)), 8),
    Column("proposer", lambda s: s.proposer, 8),
    Column("attempts", lambda s: str(s.attempts), 8, right=True),
    Column("eager", _best, 6, right=True),
    Column("started", lambda s: time.strftime("%b %d %H:%M", time.localtime(s.created_at)), 12, needs=70),
]


class OpenSession(Protocol):
    def __call__(self, session: int, *, drive: bool) -> None: ...


class Picker(Screen[None]):
    AUTO_FOCUS = "#examples"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "start", tooltip="Start the selected example"),
        Binding("enter", "resume", "resume", tooltip="Resume the selected session"),
        Binding("v,enter", "view", "view", tooltip="View the selected session without running it"),
        Binding("tab,shift+tab", "switch", "other list"),
        Binding("f", "file", "task file", tooltip="Start on a task file of your own"),
        Binding("question_mark,f1", "help", "help", key_display="?", tooltip="Help: keys and terms"),
    ]

    def __init__(self, settings: Settings, open_session: OpenSession) -> None:
        super().__init__()
        self._settings = settings
        self._open_session = open_session
        self._intro = Page(id="intro", focusable=False)
        self._examples = Table(_EXAMPLE_COLUMNS, key=lambda example: example[0], id="examples")
        self._sessions = Table(_SESSION_COLUMNS, key=lambda session: session.id, id="sessions")
        self._examples.border_title = line("Examples")
        self._sessions.border_title = line("Past sessions")
        self._intro.show([_BRAND])
        self._loaded = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self._intro, self._examples, self._sessions, KeyBar())

    @work(exclusive=True)
    async def on_screen_resume(self) -> None:
        try:
            found = await asyncio.to_thread(examples)
            first = sorted(found.items(), key=lambda example: example[0] != _FIRST_EXAMPLE)
            self._examples.show(first, why_empty="No examples are installed.")
            self._loaded.set()
            sessions = await asyncio.to_thread(list_sessions, self._settings.db)
            self._sessions.show(
                sessions[::-1], why_empty="None yet. Every session is kept, and can be resumed."
            )
            proposer = await asyncio.to_thread(choose_proposer, self._settings)
            self._intro.show([_BRAND, note(proposer["why"])])
        except Exception as error:
            self._complain(error)
        finally:
            self._loaded.set()
            self.refresh_bindings()

    def on_table_moved(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session = self._sessions.current if self._sessions.has_focus else None
        return {
            "start": not self._sessions.has_focus,
            "resume": session is not None and session.status not in ("finished", "running"),
            "view": session is not None,
            "switch": bool(self._sessions.items) or self._sessions.has_focus,
        }.get(action, True)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", picker_help(self)))

    def action_switch(self) -> None:
        self.set_focus(self._examples if self._sessions.has_focus else self._sessions)

    async def action_start(self) -> None:
        # An enter that was typed ahead of the list counts too.
        await self._loaded.wait()
        if example := self._examples.current:
            await self._open(lambda: self._start(example[0]))

    async def action_resume(self) -> None:
        session = self._sessions.current
        assert session

        def reopen() -> int:
            with suppress(LeaseHeldError):
                reopen_session(self._settings.db, session.id)
            return session.id

        await self._open(reopen)

    def action_view(self) -> None:
        assert self._sessions.current
        self._open_session(self._sessions.current.id, drive=False)

    def action_file(self) -> None:
        async def start(path: str) -> int:
            if not path:
                raise UserError("Name a file.")
            return await asyncio.to_thread(self._start, path)

        def started(session: int | None) -> None:
            if session is not None:
                self._open_session(session, drive=True)

        hint = "A Python file with Model, get_inputs and get_init_inputs, as in KernelBench."
        self.app.push_screen(Question("Task file", hint, "", start), started)

    def _start(self, task: str) -> int:
        return start_session(self._settings, load_task(task))

    async def _open(self, prepare: Callable[[], int]) -> None:
        try:
            # A second enter, typed while the first was at work, must not start a second session.
            if self.is_active:
                self._open_session(await asyncio.to_thread(prepare), drive=True)
        except Exception as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        self.notify(describe_error(error), severity="error", timeout=12)
