"""The first screen: examples to start, lessons to take, and past sessions to resume or replay."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Protocol

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.core.errors import UserError
from kcopilot.core.session import SessionSummary
from kcopilot.core.settings import Settings
from kcopilot.tui import figures
from kcopilot.tui.dialogs import Question, Reader
from kcopilot.tui.errors import describe_error
from kcopilot.tui.header import who_proposes
from kcopilot.tui.help import picker_help
from kcopilot.tui.live import library
from kcopilot.tui.live.library import LessonRow
from kcopilot.tui.text import ACCENT, BAD, GOOD, MUTED, WARN, Part, line, note, paragraph
from kcopilot.tui.widgets.keybar import KeyBar
from kcopilot.tui.widgets.page import Page
from kcopilot.tui.widgets.table import Column, Table

_STATUS_COLOURS = {"running": ACCENT, "finished": GOOD, "failed": BAD, "passed": GOOD}
_BRAND = paragraph(
    ("kcopilot", f"bold {ACCENT}"), "  Pick a PyTorch module, and watch its GPU kernel get written."
)


def _best(session: SessionSummary) -> Part:
    return figures.ratio(session.best.speedup, session.best.source) if session.best else ("-", MUTED)


_EXAMPLE_COLUMNS: list[Column[tuple[str, str]]] = [
    Column("task", lambda example: (example[0], "bold"), 18),
    Column("what it is", lambda example: example[1]),
]
_LESSON_COLUMNS: list[Column[LessonRow]] = [
    Column("lesson", lambda row: (row.title, "bold"), 28),
    Column("about", lambda row: row.summary),
    Column("status", lambda row: (row.status, _STATUS_COLOURS.get(row.status, WARN)), 7, right=True),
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


class Doors(Protocol):
    def open_session(self, session: int, *, drive: bool) -> None: ...

    def open_replay(self, session: int) -> None: ...

    def open_course(self, lesson: str | None) -> None: ...


class Picker(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#examples"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "start", tooltip="Start the selected example"),
        Binding("enter", "learn", "open", tooltip="Open the selected lesson or recording"),
        Binding("enter", "resume", "resume", tooltip="Resume the selected session"),
        Binding("v,enter", "view", "view", tooltip="View the selected session without running it"),
        Binding("r", "replay", "replay", tooltip="Replay the selected session step by step"),
        Binding("tab", "cycle(1)", "next list"),
        Binding("shift+tab", "cycle(-1)", show=False),
        Binding("f", "file", "open a file", tooltip="Open a task file of your own, or a saved session"),
        Binding("question_mark,f1", "help", "help", key_display="?", tooltip="Help: keys and terms"),
        *(Binding(str(number), f"go_to({number})", show=False) for number in (1, 2, 3)),
    ]

    def __init__(self, settings: Settings, doors: Doors) -> None:
        super().__init__()
        self._settings = settings
        self._doors = doors
        self._intro = Page(id="intro", focusable=False)
        self._examples = Table(_EXAMPLE_COLUMNS, key=lambda row: row[0], id="examples", headed=False)
        self._lessons = Table(_LESSON_COLUMNS, key=lambda row: row.id, id="lessons", headed=False)
        self._sessions = Table(
            _SESSION_COLUMNS, key=lambda session: session.id, id="sessions", moved=self.refresh_bindings
        )
        self._tables: list[Table[Any]] = [self._examples, self._lessons, self._sessions]
        for number, title in enumerate(("Examples", "Lessons", "Past sessions"), start=1):
            self._tables[number - 1].border_title = line((f"{number} ", MUTED), (title, "bold"))
            self._tables[number - 1].show([], why_empty="Reading…")
        self._intro.show([_BRAND, note("Looking for a proposer…")])
        self._loaded = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self._intro, *self._tables, KeyBar())

    @work(exclusive=True)
    async def on_screen_resume(self) -> None:
        """Each list that cannot be read says why in its own frame."""
        database = self._settings.db
        await self._fill(self._examples, library.examples, "No examples are installed.")
        self._loaded.set()
        await self._fill(
            self._sessions, lambda: library.sessions(database), "None yet. Every session is kept."
        )
        await self._fill(self._lessons, lambda: library.lessons(database), "No lessons are installed.")
        try:
            why = await asyncio.to_thread(library.proposer, self._settings)
        except Exception as error:
            self._intro.show([_BRAND, paragraph((describe_error(error), BAD))])
        else:
            self._intro.show([_BRAND, who_proposes(why)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session = self._sessions.current if self._sessions.has_focus else None
        return {
            "start": not (self._sessions.has_focus or self._lessons.has_focus),
            "learn": self._lessons.has_focus and self._lessons.current is not None,
            "resume": session is not None and session.status not in ("finished", "running"),
            "view": session is not None,
            "replay": session is not None,
        }.get(action, True)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", picker_help(self)))

    def action_go_to(self, number: int) -> None:
        self.set_focus(self._tables[number - 1])

    def action_cycle(self, by: int) -> None:
        here = next((index for index, table in enumerate(self._tables) if table is self.focused), 0)
        self.action_go_to((here + by) % len(self._tables) + 1)

    async def action_start(self) -> None:
        # An enter that was typed ahead of the list counts too.
        await self._loaded.wait()
        if example := self._examples.current:
            await self._open(lambda: library.start(self._settings, example[0]))

    async def action_learn(self) -> None:
        row = self._lessons.current
        assert row
        if recording := row.recording:
            await self._open(lambda: library.open_file(self._settings.db, recording), replay=True)
        else:
            self._doors.open_course(row.id)

    async def action_resume(self) -> None:
        session = self._sessions.current
        assert session
        await self._open(lambda: library.reopen(self._settings.db, session.id))

    def action_view(self) -> None:
        assert self._sessions.current
        self._doors.open_session(self._sessions.current.id, drive=False)

    def action_replay(self) -> None:
        assert self._sessions.current
        self._doors.open_replay(self._sessions.current.id)

    def action_file(self) -> None:
        async def read(name: str) -> tuple[int, bool]:
            if not name:
                raise UserError("Name a file.")
            if name.endswith(library.SESSION_SUFFIX):
                return await asyncio.to_thread(library.open_file, self._settings.db, Path(name)), True
            return await asyncio.to_thread(library.start, self._settings, name), False

        def enter(opened: tuple[int, bool] | None) -> None:
            if opened:
                self._enter(*opened)

        hint = (
            "A Python file with Model, get_inputs and get_init_inputs, as in KernelBench; "
            f"or a {library.SESSION_SUFFIX} file, to replay."
        )
        self.app.push_screen(Question("Open a file", hint, "", read), enter)

    async def _fill(self, table: Table[Any], read: Callable[[], list[Any]], why_empty: str) -> None:
        try:
            table.show(await asyncio.to_thread(read), why_empty=why_empty)
        except Exception as error:
            table.show([], why_empty=describe_error(error))
        if table is not self._sessions:
            table.styles.max_height = max(len(table.items), 2) + 2
        table.set_class(not table.items, "empty")
        self.refresh_bindings()

    async def _open(self, prepare: Callable[[], int], *, replay: bool = False) -> None:
        try:
            # A second enter, typed while the first was at work, must not start a second session.
            if self.is_active:
                self._enter(await asyncio.to_thread(prepare), replay)
        except Exception as error:
            self.notify(describe_error(error), severity="error", timeout=12)

    def _enter(self, session: int, replay: bool) -> None:
        if replay:
            self._doors.open_replay(session)
        else:
            self._doors.open_session(session, drive=True)
