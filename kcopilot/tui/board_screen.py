"""The six panes, and the keys that only look: what a live session and a replay have in common."""

import re
from collections.abc import Awaitable
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.core.errors import UserError
from kcopilot.core.session import Attempt, Event, Session
from kcopilot.tui import figures
from kcopilot.tui.board import PANES, Board
from kcopilot.tui.dialogs import Question, Reader
from kcopilot.tui.errors import describe_error
from kcopilot.tui.header import Header
from kcopilot.tui.help import session_help
from kcopilot.tui.live.follower import FileExistsWarning, Follower
from kcopilot.tui.live.library import SESSION_SUFFIX
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.memory import MemoryPane
from kcopilot.tui.text import paragraph
from kcopilot.tui.widgets.keybar import KeyBar

Outcome = UserError | int | None
"""Why the session cannot be shown, or another session to open, or None for the picker."""

# Not the class's own, since the key bar would then list them before those of a subclass.
LOOKING: list[BindingType] = [
    Binding("S", "save_session", show=False, tooltip="Save the session to one file, to replay elsewhere"),
    Binding("y", "copy('shown')", "copy", tooltip="Copy the kernel that is shown, also over SSH"),
    Binding("Y", "copy('best')", show=False, tooltip="Copy the best kernel, also over SSH"),
    Binding("v", "prompt", "prompt", tooltip="View the exact next prompt"),
    Binding("slash", "search", "search", tooltip="Search memory"),
    Binding("I", "filter('inbox')", show=False, tooltip="Open the inbox of proposals"),
    Binding("plus,z", "zoom", "zoom", key_display="+", tooltip="Zoom the focused pane in or out"),
    Binding("o", "leave", show=False, tooltip="Open another task or session, leaving this one"),
    Binding("question_mark,f1", "help", "help", key_display="?", tooltip="Help: keys, panes and terms"),
    Binding("tab", "cycle(1)", show=False),
    Binding("shift+tab", "cycle(-1)", show=False),
    *(Binding(str(number), f"go_to({number})", show=False) for number in range(1, len(PANES) + 1)),
]
SAVE = Binding("s", "save", "save", tooltip="Save the best kernel to a file")
BACK = Binding("escape", "back", "back", tooltip="Leave the zoom, or follow the agent again")


class BoardScreen(Screen[Outcome]):
    AUTO_FOCUS = "#code"
    BLANK = True

    def __init__(self, follower: Follower) -> None:
        super().__init__()
        self.follower = follower
        self.board = Board(follower)
        self.snapshot: Snapshot | None = None
        self._header = Header()
        self.keybar = KeyBar()
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from (self._header, self.board, self.keybar)

    def on_mount(self) -> None:
        self.board.fit(*self.app.size)
        # Reading a long session would hold up the first frame.
        self.call_after_refresh(lambda: self.run_worker(self.follower.follow(self)))

    async def on_unmount(self) -> None:
        await self.follower.close()

    def on_resize(self, event: events.Resize) -> None:
        self.board.fit(*event.size)
        self.refresh_bindings()

    @property
    def shown(self) -> Attempt | None:
        return self.snapshot.subject.attempt if self.snapshot and self.snapshot.subject else None

    # From the follower

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._header.show_snapshot(snapshot)
        self.board.show(snapshot)
        self.refresh_bindings()

    def show_news(self, event: Event) -> None:
        if event.kind == "notice":
            self.notify(event.text, severity="warning", timeout=10)
        elif event.kind == "answer":
            self.notify(f"The answer about #{event.attempt} is in its audit: enter, in Attempts.", timeout=10)

    def show_error(self, error: Exception) -> None:
        self.notify(describe_error(error), severity="error", timeout=12)

    def turn_away(self, error: UserError) -> None:
        self.leave(error)

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        snapshot = self.snapshot
        if snapshot is None:
            return action in ("help", "leave", "cycle", "go_to")
        return {
            "back": self.board.zoomed or not snapshot.following,
            "save": snapshot.history.best is not None,
            "copy": (snapshot.history.best if parameters == ("best",) else self.shown) is not None,
            "prompt": bool(snapshot.preview and snapshot.preview.working_set),
            "zoom": not self.board.cramped,
        }.get(action, True)

    def action_copy(self, which: str) -> None:
        attempt = self.snapshot.history.best if self.snapshot and which == "best" else self.shown
        assert attempt
        self.app.copy_to_clipboard(attempt.source)

    def action_filter(self, name: str) -> None:
        memory = self.query_one(MemoryPane)
        self.board.go_to(memory)
        memory.show_only(name)

    def action_save(self) -> None:
        assert self.snapshot
        session, warned_of = self.snapshot.session, set[str]()

        async def save(name: str) -> None:
            try:
                number, path = await self.follower.save_best(Path(name), overwrite=name in warned_of)
            except FileExistsWarning as warning:
                warned_of.add(name)
                raise UserError(warning.cause, "Press enter again to replace it.") from None
            except UserError as error:
                raise UserError(error.cause, "Name another file.") from None
            self.notify(f"Saved #{number} to {path}")

        default = f"{_file_name(session)}_kernel.py"
        self.app.push_screen(Question("Save the best kernel", "A Python file with ModelNew.", default, save))

    def action_save_session(self) -> None:
        assert self.snapshot

        async def save(name: str) -> None:
            self.notify(f"Saved the session to {await self.follower.save_session(Path(name))}")

        hint = "It holds the task, the kernels, and every prompt and reply. `kcopilot replay FILE` opens it."
        default = f"{_file_name(self.snapshot.session)}-{self.snapshot.session.id}{SESSION_SUFFIX}"
        self.app.push_screen(Question("Save the session", hint, default, save))

    def action_prompt(self) -> None:
        preview = self.snapshot.preview if self.snapshot else None
        assert preview and preview.working_set
        packed = preview.working_set
        builtin = preview.plan.proposer == "builtin"
        title = "What a model would be sent" if builtin else "The next prompt"
        size = f"{figures.tokens(packed.tokens, calibrated=False)} tokens"
        title = f"{title} · {packed.role.replace('_', ' ')} · {size}"
        self.app.push_screen(Reader(title, [paragraph(packed.text)], original=packed.text))

    def action_search(self) -> None:
        memory = self.query_one(MemoryPane)
        self.board.go_to(memory)
        memory.search()

    def action_go_to(self, number: int) -> None:
        self.board.go_to(self.board.panes[number - 1])

    def action_cycle(self, by: int) -> None:
        self.action_go_to((self.board.current.number - 1 + by) % len(self.board.panes) + 1)

    def action_zoom(self) -> None:
        self.board.zoom(not self.board.zoomed)
        self.refresh_bindings()

    def action_back(self) -> None:
        if self.board.zoomed:
            self.action_zoom()
        else:
            self.follower.look_at(attempt=None)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", session_help(self, self.board)))

    def action_leave(self) -> None:
        self.leave(None)

    def leave(self, outcome: Outcome) -> None:
        async def leave() -> None:
            await self.follower.close()
            while not self.is_active:
                await self.app.pop_screen()
            self.dismiss(outcome)

        if not self._leaving:
            self._leaving = True
            self.run_worker(leave())

    def in_background(self, deed: Awaitable[None], confirmation: str = "") -> None:
        """So that keys are answered meanwhile."""

        async def attempt() -> None:
            try:
                await deed
            except Exception as error:
                self.show_error(error)
            else:
                if confirmation:
                    self.keybar.flash(confirmation)

        self.run_worker(attempt())


def _file_name(session: Session) -> str:
    return re.sub(r"[^\w.-]", "_", session.task.name)
