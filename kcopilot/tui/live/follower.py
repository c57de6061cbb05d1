"""What a live session and a replay share: snapshots, read off the UI thread whenever something changes."""

import asyncio
import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from kcopilot.agent import View
from kcopilot.agent.output import check_destination, write_candidate
from kcopilot.core.errors import UserError
from kcopilot.core.session import Event
from kcopilot.tui.live.snapshot import Interest, Snapshot
from kcopilot.tui.live.view_thread import Result, ViewThread

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 0.5


class Audience(Protocol):
    def show_snapshot(self, snapshot: Snapshot) -> None: ...

    def show_news(self, event: Event) -> None:
        """A notice, or an answer that nobody is waiting for."""

    def show_error(self, error: Exception) -> None: ...

    def turn_away(self, error: UserError) -> None:
        """The session cannot be shown, or could never run."""


class FileExistsWarning(UserError):
    """Saving would replace a file that holds something else."""


class Follower(ABC):
    """Its coroutines run on the UI thread, and their work never does."""

    def __init__(self, database: Path, session: int, kind: type[View]) -> None:
        self.database = database
        self.session = session
        self.interest = Interest()
        self._reading = ViewThread(lambda: kind(database, session))
        self._snapshot: Snapshot | None = None
        self._stirred = asyncio.Event()
        self._failures: dict[object, str] = {}
        self._closed = False

    @abstractmethod
    async def follow(self, audience: Audience) -> None:
        """Until it is cancelled or closed."""

    def look_at(self, **changes: Any) -> None:
        """Changes fields of the `Interest`."""
        self.interest = replace(self.interest, **changes)
        self._stir()

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            await self._release()

    async def save_best(self, path: Path, *, overwrite: bool) -> tuple[int, Path]:
        """The attempt that was written, and where."""

        def save(view: View) -> tuple[int, Path]:
            history = view.history()
            if history.best is None:
                raise UserError("No kernel has been verified yet.")
            destination = check_destination(path, history.session.task, self.database)
            if destination.exists() and not overwrite:
                raise FileExistsWarning(f"{destination} exists.")
            write_candidate(destination, history.best.source)
            return history.best.number, destination

        return await self._do(save)

    async def save_session(self, path: Path) -> Path:
        def save(_: View) -> Path:
            from kcopilot.agent.replay import save_session

            destination = Path(os.path.abspath(os.path.expanduser(path)))
            save_session(self.database, self.session, destination)
            return destination

        return await self._do(save)

    async def _release(self) -> None:
        await self._reading.close()

    async def _do(self, job: Callable[[View], Result]) -> Result:
        if self._closed:
            raise UserError("The session is being closed.")
        try:
            return await self._reading.run(job)
        finally:
            self._stir()

    def _present(self, audience: Audience, snapshot: Snapshot, interest: Interest) -> None:
        # One read for an earlier interest would drag the cursor back.
        if not self._closed and interest == self.interest and snapshot != self._snapshot:
            self._snapshot = snapshot
            audience.show_snapshot(snapshot)

    async def _repeat(
        self,
        turn: Callable[[Audience], Awaitable[None]],
        audience: Audience,
        every: float | None = _POLL_SECONDS,
    ) -> None:
        """A failure is reported once, however often and on whichever thread it recurs, and stops nothing."""
        while not self._closed:
            stirred = self._stirred
            try:
                await turn(audience)
                self._failures.pop(turn, None)
            except Exception as error:
                if repr(error) not in self._failures.values():
                    audience.show_error(error)
                self._failures[turn] = repr(error)
            pause = every if turn not in self._failures else _RETRY_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await stirred.wait()

    def _stir(self) -> None:
        self._stirred.set()
        self._stirred = asyncio.Event()
