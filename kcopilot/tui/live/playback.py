"""Follows a stored session to whichever of its moments the engineer asks for."""

from dataclasses import replace
from pathlib import Path

from kcopilot.agent import View
from kcopilot.agent.replay import Replay
from kcopilot.core.errors import UserError
from kcopilot.core.session import Briefing
from kcopilot.tui.live.follower import Audience, Follower
from kcopilot.tui.live.observer import Observer
from kcopilot.tui.live.shelf import Search, Shelf, recorded_shelf
from kcopilot.tui.live.snapshot import Interest, Position, Snapshot


class _PastObserver(Observer):
    """For one moment."""

    def _first_event(self) -> int:
        return 0

    def _shelf(self, search: Search, preview: Briefing | None) -> Shelf:
        return recorded_shelf(preview, search)


class Playback(Follower):
    """It starts no driver, so none of the session's code runs."""

    def __init__(self, database: Path, session: int) -> None:
        super().__init__(database, session, Replay)
        self.moments = 1
        # This belongs to the reading thread.
        self._sought: tuple[int, Observer, Briefing | None] | None = None

    async def follow(self, audience: Audience) -> None:
        await self._repeat(self._read, audience, every=None)

    def seek(self, place: int) -> None:
        self.look_at(moment=min(max(place, 0), self.moments - 1), attempt=None)

    async def fork(self) -> int:
        """A new, paused session that goes on from the moment on screen."""
        place = self.interest.moment
        return await self._do(lambda view: self._at(view, place).fork())

    async def _read(self, audience: Audience) -> None:
        interest = self.interest
        try:
            snapshot = await self._reading.run(lambda view: self._observe(view, interest))
        except UserError as error:
            audience.turn_away(error)
        else:
            assert snapshot.position
            self.moments = snapshot.position.moments
            self._present(audience, snapshot, interest)

    def _at(self, view: View, place: int) -> Replay:
        assert isinstance(view, Replay)
        if self._sought is None or self._sought[0] != place:
            view.seek(view.moments()[place])
            self._sought = (place, _PastObserver(view), view.preview())
        return view

    def _observe(self, view: View, interest: Interest) -> Snapshot:
        past = self._at(view, interest.moment)
        assert self._sought
        place, observer, preview = self._sought
        moments = past.moments()
        # The attempt that a moment is about need not be the newest.
        about = None if past.history().session.status == "finished" else past.moment.attempt
        snapshot, _ = observer.read(interest, preview, driven_here=True, focus=about)
        position = Position(place, len(moments), past.moment.label, past.moment.at - moments[0].at)
        return replace(snapshot, position=position, stage=None)
