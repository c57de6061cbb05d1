"""The screen's one line to a live session: it follows the session, and steers it."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kcopilot.agent import LeaseHeldError, View
from kcopilot.core.errors import UserError
from kcopilot.core.memory import Action, Entry
from kcopilot.core.session import Briefing, CommandKind, Event
from kcopilot.core.site import SiteOptions
from kcopilot.tui.errors import describe_error
from kcopilot.tui.live.follower import Audience, Follower
from kcopilot.tui.live.gauges import Gauges
from kcopilot.tui.live.observer import Observer
from kcopilot.tui.live.snapshot import Interest, Snapshot
from kcopilot.tui.live.view_thread import ViewThread

if TYPE_CHECKING:
    from kcopilot.agent.bench import EvaluatorFactory
    from kcopilot.agent.driver import Driver

_FRAME_SECONDS = 0.06
_GOES_ON = ("resume", "step", "more_steps")
_ERRANDS = ("profile", "submit", "explain", "assembly", "branch", "force_skill")
"""They need a driver, and are no reason for a session that stands still to run on."""
_ANSWERED_BY: dict[CommandKind, str] = {"explain": "answer", "assembly": "assembly"}


class Link(Follower):
    """Packing a prompt is slow beside reading a snapshot, so each has a thread and neither waits."""

    def __init__(
        self, database: Path, session: int, where: SiteOptions, evaluator: "EvaluatorFactory | None" = None
    ) -> None:
        super().__init__(database, session, View)
        self.about_to_drive = False
        """While this is set, a running session without a driver does not read as paused."""
        self._where = where
        self._evaluator = evaluator
        self._packing = ViewThread(lambda: View(database, session))
        self._gauges = Gauges(where)
        self._preview: Briefing | None = None
        self._packing_failure: str | None = None
        self._awaited: list[tuple[tuple[str, int, str], asyncio.Future[Event]]] = []
        # These belong to the reading thread.
        self._observer: Observer | None = None
        self._driver: Driver | None = None
        # These are written by the packing thread.
        self._inputs: object = None
        self._packed: tuple[object, Briefing | None] = (None, None)

    # Following

    async def follow(self, audience: Audience) -> None:
        await asyncio.gather(self._repeat(self._read, audience), self._repeat(self._pack, audience))

    async def _release(self) -> None:
        """Stops this process's driver, which leaves the session paused and no worker behind."""
        await asyncio.gather(
            self._reading.close(self._stop_driver), self._packing.close(), self._gauges.close()
        )

    async def _read(self, audience: Audience) -> None:
        interest = self.interest
        snapshot, news, failure = await self._reading.run(lambda view: self._observe(view, interest))
        if self._closed:
            return
        for event in news:
            self._deliver(event, audience)
        machine = snapshot.session.machine
        gpus = self._gauges.latest() if machine and machine.source == "measured" else {}
        snapshot = replace(snapshot, gpus=gpus, packing_failure=self._packing_failure)
        self._present(audience, snapshot, interest)
        if isinstance(failure, UserError) and snapshot.session.spec is None:
            audience.turn_away(failure)
        elif failure and not snapshot.busy and snapshot.phase != "failed":
            raise failure  # The driver could not even store it.

    def _observe(self, view: View, interest: Interest) -> tuple[Snapshot, list[Event], Exception | None]:
        self._observer = self._observer or Observer(view)
        driver = self._driver
        snapshot, news = self._observer.read(
            interest, self._preview, self.about_to_drive or bool(driver and driver.alive)
        )
        return snapshot, news, driver.error if driver else None

    def _deliver(self, event: Event, audience: Audience) -> None:
        about = (event.kind, event.attempt, event.data.get("question", ""))
        waiting = [future for wanted, future in self._awaited if wanted == about and not future.done()]
        for future in waiting:
            future.set_result(event)
        if not waiting:
            audience.show_news(event)

    async def _pack(self, audience: Audience) -> None:
        if self._snapshot is None:
            return  # The first snapshot has the processor to itself.
        await asyncio.sleep(_FRAME_SECONDS)  # So has the frame that answers a key.
        try:
            preview = await self._packing.run(self._fresh_preview)
        except Exception as error:
            self._packing_failure = describe_error(error)
            raise
        if preview:
            self._preview, self._packing_failure = preview, None
            self._stir()

    def _fresh_preview(self, view: View) -> Briefing | None:
        """None when nothing that it depends on has changed. Text that is streaming in does not count."""
        stamp, history = _stamp(view), view.history()
        inputs = (history.session, history.attempts, [c.state for c in history.calls], view.memory.revision())
        if inputs == self._inputs:
            self._packed = (stamp, self._packed[1])
            return None
        self._packed, self._inputs = (stamp, view.preview()), inputs
        return self._packed[1]

    # Steering

    async def drive(self) -> None:
        """Runs the session in this process, unless another one does."""
        try:
            await self._do(self._start_driver)
        finally:
            self.about_to_drive = False

    async def send(self, kind: CommandKind, value: int | None = None, text: str = "") -> None:
        def send(view: View) -> None:
            # Killed while running, it reads as paused, and a new driver must not take it for running.
            if kind in _ERRANDS and not view.has_driver():
                view.send("pause")
            view.send(kind, value, text)
            if kind in _GOES_ON or kind in _ERRANDS:
                self._start_driver(view)

        await self._do(send)

    async def ask(self, kind: CommandKind, attempt: int, question: str = "") -> Event:
        """Sends `explain` or `assembly`, and waits for the event that answers it."""
        awaited = ((_ANSWERED_BY[kind], attempt, question), asyncio.Future[Event]())
        self._awaited.append(awaited)
        try:
            await self.send(kind, attempt, question)
            return await awaited[1]
        finally:
            self._awaited.remove(awaited)

    async def act(self, action: Action, entry: str) -> Entry:
        """Pins and evictions hold for this session. A pin that the budget has no room for is refused."""

        def act(view: View) -> Entry:
            room = self._room_for_pins(view) if action == "pin" else None
            return view.memory.act(action, entry, session=self.session, room=room)

        return await self._do(act)

    async def add_note(self, title: str, text: str, *, everywhere: bool) -> Entry:
        session = None if everywhere else self.session
        return await self._do(lambda view: view.memory.add_note(title, text, session=session))

    async def edit_entry(self, entry: str, title: str, text: str) -> Entry:
        return await self._do(lambda view: view.memory.edit(entry, title, text, session=self.session))

    async def undo(self) -> tuple[str, Entry] | None:
        """What was undone, such as `pin tune-warps`, and the entry as it now is."""

        def undo(view: View) -> tuple[str, Entry] | None:
            deed = view.memory.undo(self.session)
            return (deed, view.memory.get(deed.partition(" ")[2], self.session)) if deed else None

        return await self._do(undo)

    def _room_for_pins(self, view: View) -> int | None:
        """From the prompt that is already packed, unless that is out of date."""
        stamp, preview = self._packed
        if preview and preview.working_set and stamp == _stamp(view):
            return preview.working_set.pin_room
        return view.room_for_pins()

    def _start_driver(self, view: View) -> None:
        from kcopilot.agent.driver import Driver  # It brings the whole loop, which no first frame needs.

        if not view.has_driver():
            driver = Driver(
                self.database, self.session, linger=True, where=self._where, evaluator=self._evaluator
            )
            with suppress(LeaseHeldError):
                driver.start()
                self._driver = driver

    def _stop_driver(self) -> None:
        if self._driver:
            self._driver.stop()


def _stamp(view: View) -> object:
    """The same on every connection for as long as nothing happens."""
    return view.last_event(), view.pending_commands(), view.memory.revision()
