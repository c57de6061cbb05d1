"""The screen's one line to a session. Its coroutines run on the UI thread, and their work never does."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from kcopilot.agent import Driver, LeaseHeldError, View
from kcopilot.agent.bench import EvaluatorFactory
from kcopilot.agent.output import check_destination, write_candidate
from kcopilot.core.errors import KcopilotError, UserError
from kcopilot.core.memory import Action
from kcopilot.core.session import Briefing, CommandKind
from kcopilot.store.sessions import StoreError
from kcopilot.tui.live.observer import Observer
from kcopilot.tui.live.snapshot import Interest, Snapshot
from kcopilot.tui.live.view_thread import Result, ViewThread

_POLL_SECONDS = 0.1
_NEEDS_A_DRIVER = ("resume", "step", "more_steps", "profile")


class Audience(Protocol):
    def show_snapshot(self, snapshot: Snapshot) -> None: ...

    def show_notice(self, notice: str) -> None: ...

    def show_error(self, error: Exception) -> None: ...

    def turn_away(self, error: UserError) -> None:
        """The session could never run, and is not kept."""


class FileExistsWarning(UserError):
    """Saving would replace a file that holds something else."""


def describe_error(error: Exception) -> str:
    if isinstance(error, KcopilotError):
        return str(error)
    if isinstance(error, StoreError):
        return f"The database failed: {error}. Free some disk space or close what locks it."
    return f"A bug in kcopilot: {type(error).__name__}: {error}"


class Link:
    """Packing a prompt is slow beside reading a snapshot, so each has a thread and neither waits."""

    def __init__(self, database: Path, session: int, evaluator: EvaluatorFactory) -> None:
        self.database = database
        self.session = session
        self._evaluator = evaluator
        self._reading = ViewThread(database, session)
        self._packing = ViewThread(database, session)
        self._interest = Interest()
        self._snapshot: Snapshot | None = None
        self._preview: Briefing | None = None
        self._stirred = asyncio.Event()
        self._failures: dict[object, str] = {}
        self._closed = False
        # These belong to the reading thread.
        self._observer: Observer | None = None
        self._driver: Driver | None = None
        # This belongs to the packing thread.
        self._previewed: object = None

    # Following

    async def follow(self, audience: Audience) -> None:
        """Until it is cancelled or the link is closed."""
        await asyncio.gather(self._repeat(self._read, audience), self._repeat(self._pack, audience))

    def look_at(self, **changes: Any) -> None:
        """Changes fields of the `Interest`."""
        self._interest = replace(self._interest, **changes)
        self._stir()

    async def close(self) -> None:
        """Stops this process's driver, which leaves the session paused and no worker behind."""
        if not self._closed:
            self._closed = True
            await asyncio.gather(self._reading.close(self._stop_driver), self._packing.close())

    async def _repeat(self, turn: Callable[[Audience], Awaitable[None]], audience: Audience) -> None:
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
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await stirred.wait()

    def _stir(self) -> None:
        self._stirred.set()
        self._stirred = asyncio.Event()

    async def _read(self, audience: Audience) -> None:
        interest = self._interest
        snapshot, notices, failure = await self._reading.run(lambda view: self._observe(view, interest))
        if self._closed:
            return
        for notice in notices:
            audience.show_notice(notice)
        # One read for an earlier interest would drag the cursor back.
        if interest == self._interest and snapshot != self._snapshot:
            self._snapshot = snapshot
            audience.show_snapshot(snapshot)
        if isinstance(failure, UserError) and snapshot.session.spec is None:
            audience.turn_away(failure)
        elif failure and not snapshot.busy and snapshot.phase != "failed":
            raise failure  # The driver could not even store it.

    def _observe(self, view: View, interest: Interest) -> tuple[Snapshot, list[str], Exception | None]:
        self._observer = self._observer or Observer(view)
        driver = self._driver
        snapshot, notices = self._observer.read(
            interest, self._preview, driven_here=bool(driver and driver.alive)
        )
        return snapshot, notices, driver.error if driver else None

    async def _pack(self, audience: Audience) -> None:
        if preview := await self._packing.run(self._fresh_preview):
            self._preview = preview
            self._stir()

    def _fresh_preview(self, view: View) -> Briefing | None:
        """None when nothing that it depends on has changed. Text that is streaming in does not count."""
        history = view.history()
        calls = [call.state for call in history.calls]
        inputs = (history.session, history.attempts, calls, view.memory.revision())
        if inputs == self._previewed:
            return None
        self._previewed = inputs
        return view.preview()

    # Steering

    async def drive(self) -> None:
        """Runs the session in this process, unless another one does."""
        await self._steer(self._start_driver)

    async def send(self, kind: CommandKind, value: int | None = None) -> None:
        def send(view: View) -> None:
            # Killed while running, it reads as paused, and a new driver must not take it for running.
            if kind == "profile" and not view.has_driver():
                view.send("pause")
            view.send(kind, value)
            if kind in _NEEDS_A_DRIVER:
                self._start_driver(view)

        await self._steer(send)

    async def act(self, action: Action, entry: str) -> None:
        """Pins and evictions hold for this session. A pin that the budget has no room for is refused."""

        def act(view: View) -> None:
            room = view.room_for_pins() if action == "pin" else None
            view.memory.act(action, entry, session=self.session, room=room)

        await self._steer(act)

    async def undo(self) -> str | None:
        return await self._steer(lambda view: view.memory.undo(self.session))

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

        return await self._steer(save)

    async def _steer(self, job: Callable[[View], Result]) -> Result:
        if self._closed:
            raise UserError("The session is being closed.")
        try:
            return await self._reading.run(job)
        finally:
            self._stir()

    def _start_driver(self, view: View) -> None:
        if not view.has_driver():
            driver = Driver(self.database, self.session, linger=True, evaluator=self._evaluator)
            with suppress(LeaseHeldError):
                driver.start()
                self._driver = driver

    def _stop_driver(self) -> None:
        if self._driver:
            self._driver.stop()
