"""The screen of a stored session: every pane as it was, at whichever step the engineer goes to."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.timer import Timer

from kcopilot.core.errors import UserError
from kcopilot.tui.board_screen import BACK, LOOKING, SAVE, BoardScreen
from kcopilot.tui.dialogs import Question
from kcopilot.tui.live.playback import Playback

_SECONDS_A_STEP = 1.5


class ReplayScreen(BoardScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "step(-1)", "back", tooltip="Go one step back"),
        Binding("right,l,n", "step(1)", "on", tooltip="Go one step on"),
        Binding("space", "play(True)", "play", tooltip="Play the steps one after another"),
        Binding("space", "play(False)", "stop", tooltip="Stop playing"),
        Binding("F", "fork", "fork", tooltip="Fork a live session from this step"),
        Binding("less_than_sign", "end(-1)", "first", tooltip="Go to the first step"),
        Binding("greater_than_sign", "end(1)", "last", tooltip="Go to the last step"),
        BACK,
        SAVE,
        *LOOKING,
    ]

    def __init__(self, playback: Playback) -> None:
        super().__init__(playback)
        self.playback = playback
        self._player: Timer | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "play":
            return parameters != (self._player is not None,)
        return super().check_action(action, parameters)

    def action_seek(self, place: int) -> None:
        self.playback.seek(place)

    def action_step(self, by: int) -> None:
        self.playback.seek(self.playback.interest.moment + by)
        if self.playback.interest.moment == self.playback.moments - 1:
            self.action_play(False)

    def action_end(self, direction: int) -> None:
        self.action_step(direction * self.playback.moments)

    def action_play(self, playing: bool) -> None:
        if self._player:
            self._player.stop()
        if playing and self.playback.interest.moment == self.playback.moments - 1:
            self.playback.seek(0)
        self._player = self.set_interval(_SECONDS_A_STEP, lambda: self.action_step(1)) if playing else None
        self.refresh_bindings()

    def action_fork(self) -> None:
        async def fork(answer: str) -> int:
            if answer.lower() not in ("y", "yes"):
                raise UserError("Type yes to fork, or press esc.")
            return await self.playback.fork()

        def forked(session: int | None) -> None:
            if session is not None:
                self.leave(session)

        self.action_play(False)
        hint = (
            "A new session goes on from this step, paused; the original stays as it is. A live session runs "
            "the task's and the kernels' code as you, so fork only what you trust."
        )
        self.app.push_screen(Question("Fork a live session?", hint, "yes", fork), forked)
