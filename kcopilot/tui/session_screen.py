"""The screen of one session: its keys, and the wiring between the link and the panes."""

import re
from collections.abc import Awaitable
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from kcopilot.core.errors import UserError
from kcopilot.core.session import CommandKind
from kcopilot.tui import figures
from kcopilot.tui.board import PANES, Board
from kcopilot.tui.dialogs import Question, Reader
from kcopilot.tui.header import Header
from kcopilot.tui.help import session_help
from kcopilot.tui.live.link import FileExistsWarning, Link, describe_error
from kcopilot.tui.live.snapshot import Snapshot
from kcopilot.tui.panes.memory import MemoryPane
from kcopilot.tui.text import paragraph
from kcopilot.tui.widgets.keybar import KeyBar

_MORE_STEPS = 5


class SessionScreen(Screen[UserError | None]):
    """It is dismissed with the error if its task cannot be opened, and with None to open another."""

    AUTO_FOCUS = "#code"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "pause", tooltip="Pause after the call or evaluation in flight"),
        Binding("space", "resume", "resume", tooltip="Resume the session"),
        Binding("n", "step", "step", tooltip="Take one step, then pause"),
        Binding("m", "more_steps", "more steps", tooltip="Allow more steps"),
        Binding("escape", "back", "back", tooltip="Leave the zoom, or follow the agent again"),
        Binding("s", "save", "save", tooltip="Save the best kernel to a file"),
        Binding("u", "undo", "undo", tooltip="Undo the last change to memory"),
        Binding("v", "prompt", "prompt", tooltip="View the exact next prompt"),
        Binding("b", "budget", "budget", tooltip="Change the token budget"),
        Binding("c", "counters", "Nsight", tooltip="Run Nsight Compute on the profiled attempt, on a GPU"),
        Binding("slash", "search", "search", tooltip="Search memory"),
        Binding("plus,z", "zoom", "zoom", key_display="+", tooltip="Zoom the focused pane in or out"),
        Binding("o", "leave", show=False, tooltip="Open another task or session, pausing this one"),
        Binding("question_mark,f1", "help", "help", key_display="?", tooltip="Help: keys, panes and terms"),
        Binding("tab", "cycle(1)", show=False),
        Binding("shift+tab", "cycle(-1)", show=False),
        *(Binding(str(number), f"go_to({number})", show=False) for number in range(1, len(PANES) + 1)),
    ]

    def __init__(self, link: Link, *, drive: bool) -> None:
        """Without `drive`, nothing runs until a key asks for it."""
        super().__init__()
        self.link = link
        self.board = Board(link)
        self.snapshot: Snapshot | None = None
        self._header = Header()
        self._drive = drive
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield self._header
        yield self.board
        yield KeyBar()

    def on_mount(self) -> None:
        self.board.fit(*self.app.size)
        if self._drive:
            self._attempt(self.link.drive())
        self.run_worker(self.link.follow(self))

    async def on_unmount(self) -> None:
        await self.link.close()

    def on_resize(self, event: events.Resize) -> None:
        self.board.fit(*event.size)
        self.refresh_bindings()

    # From the link

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._header.show_snapshot(snapshot)
        self.board.show(snapshot)
        self.refresh_bindings()

    def show_notice(self, notice: str) -> None:
        self.notify(notice, severity="warning", timeout=10)

    def show_error(self, error: Exception) -> None:
        self.notify(describe_error(error), severity="error", timeout=12)

    def turn_away(self, error: UserError) -> None:
        self._leave(error)

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        snapshot = self.snapshot
        if snapshot is None:
            return action in ("help", "leave", "cycle", "go_to")
        timing = snapshot.profiled.timing if snapshot.profiled else None
        return {
            "pause": snapshot.phase == "running",
            "resume": snapshot.phase in ("paused", "pausing", "failed"),
            "step": snapshot.phase in ("paused", "failed"),
            "more_steps": snapshot.phase == "finished",
            "back": self.board.zoomed or not snapshot.following,
            "save": snapshot.history.best is not None,
            "prompt": bool(snapshot.preview and snapshot.preview.working_set),
            "counters": bool(timing and timing.source == "measured"),
            "zoom": not self.board.cramped,
        }.get(action, True)

    def action_pause(self) -> None:
        self._attempt(self.link.send("pause"))

    def action_resume(self) -> None:
        self._attempt(self.link.send("resume"))

    def action_step(self) -> None:
        self._attempt(self.link.send("step"))

    def action_counters(self) -> None:
        assert self.snapshot and self.snapshot.profiled
        number = self.snapshot.profiled.number
        self._attempt(self.link.send("profile", number), f"Nsight Compute will run on #{number}.")

    def action_more_steps(self) -> None:
        self._ask_number("more_steps", "More steps", "How many further attempts to allow.", _MORE_STEPS)

    def action_budget(self) -> None:
        assert self.snapshot
        hint = "Tokens for each prompt of this session, such as 8000 or 8k."
        self._ask_number("budget", "Token budget", hint, self.snapshot.session.options.budget)

    def action_save(self) -> None:
        assert self.snapshot
        session, warned_of = self.snapshot.session, set[str]()

        async def save(name: str) -> None:
            try:
                number, path = await self.link.save_best(Path(name), overwrite=name in warned_of)
            except FileExistsWarning as warning:
                warned_of.add(name)
                raise UserError(warning.cause, "Press enter again to replace it.") from None
            except UserError as error:
                raise UserError(error.cause, "Name another file.") from None
            self.notify(f"Saved #{number} to {path}")

        default = re.sub(r"[^\w.-]", "_", session.task.name) + "_kernel.py"
        self.app.push_screen(Question("Save the best kernel", "A Python file with ModelNew.", default, save))

    def action_prompt(self) -> None:
        preview = self.snapshot.preview if self.snapshot else None
        assert preview and preview.working_set
        packed = preview.working_set
        builtin = preview.plan.proposer == "builtin"
        title = "What a model would be sent" if builtin else "The next prompt"
        size = f"{figures.tokens(packed.tokens, calibrated=False)} tokens"
        self.app.push_screen(Reader(f"{title} · {packed.role} · {size}", [paragraph(packed.text)]))

    def on_memory_pane_acted(self, message: MemoryPane.Acted) -> None:
        self._attempt(self.link.act(message.action, message.entry.id))

    def action_undo(self) -> None:
        async def undo() -> None:
            undone = await self.link.undo()
            self.notify(f"Undid: {undone}" if undone else "There is nothing to undo.", timeout=3)

        self._attempt(undo())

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
            self.link.look_at(attempt=None)

    def action_help(self) -> None:
        self.app.push_screen(Reader("Help", session_help(self, self.board)))

    def action_leave(self) -> None:
        self._leave(None)

    def _leave(self, error: UserError | None) -> None:
        async def leave() -> None:
            await self.link.close()
            while not self.is_active:
                await self.app.pop_screen()
            self.dismiss(error)

        if not self._leaving:
            self._leaving = True
            self.run_worker(leave())

    def _attempt(self, deed: Awaitable[None], confirmation: str = "") -> None:
        """In the background, so that keys are answered meanwhile."""

        async def attempt() -> None:
            try:
                await deed
            except Exception as error:
                self.show_error(error)
            else:
                if confirmation:
                    self.notify(confirmation, timeout=3)

        self.run_worker(attempt())

    def _ask_number(self, kind: CommandKind, title: str, hint: str, default: int) -> None:
        self.app.push_screen(Question(title, hint, str(default), lambda a: self.link.send(kind, _count(a))))


def _count(answer: str) -> int:
    match = re.fullmatch(
        r"([0-9]{1,12})|([0-9]{1,9}(?:\.[0-9]{1,3})?)k", re.sub(r"[,_ ]", "", answer.lower())
    )
    if match is None:
        raise UserError("That is not a whole number.")
    return int(match[1]) if match[1] else round(float(match[2]) * 1000)
