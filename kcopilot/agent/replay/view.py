"""A view of a session's past."""

from contextlib import suppress
from pathlib import Path

from kcopilot.agent.asking import drop_call
from kcopilot.agent.history import History
from kcopilot.agent.replay.copying import store_copy
from kcopilot.agent.replay.timeline import Moment, Timeline
from kcopilot.agent.view import View
from kcopilot.core.errors import UserError
from kcopilot.core.session import Briefing, Command, CommandKind, Event, SessionOptions
from kcopilot.core.settings import load_settings
from kcopilot.proposers.roster import choose_proposer
from kcopilot.store.archive import FROM_FILE, copy_overrides


class Replay(View):
    """It starts at the last moment. `memory` is today's; what memory was then is in `preview()`."""

    def __init__(self, database: Path, session: int) -> None:
        super().__init__(database, session)
        self._whole = Timeline.load(self._store)
        self._moments = self._whole.moments()
        self.seek(self._moments[-1])

    def moments(self) -> list[Moment]:
        return self._moments

    def seek(self, moment: Moment) -> None:
        self.moment = moment
        self._then = self._whole.until(moment.event)
        self._past = self._then.history()

    def events(self, after: int = 0, limit: int | None = None) -> list[Event]:
        return [event for event in self._then.events if event.id > after][:limit]

    def last_event(self) -> int:
        return self.moment.event

    def history(self) -> History:
        return self._past

    def preview(self) -> Briefing | None:
        """Of the search's call that was in flight, else of the one made next, else of the last."""
        made = self._then.calls
        calls = [*reversed(self._past.open_calls), *self._whole.calls[len(made) :], *reversed(made)]
        return next((self.briefing(call.id) for call in calls if call.plan.is_of_the_search), None)

    def send(self, kind: CommandKind, value: int | None = None, text: str = "") -> None:
        raise UserError("The past cannot be steered.", "Fork a live session from here first.")

    def pending_commands(self) -> list[Command]:
        return []

    def has_driver(self) -> bool:
        return False

    def fork(self) -> int:
        """A new, paused session that goes on from this moment. The original is left as it is."""
        with self._store.transaction():
            fork = store_copy(self._store.db, self._then, self.briefing, self._options_of_a_fork())
            self._copy_steering(fork.id)
            for call in History.load(fork).open_calls:
                drop_call(fork, call, "The session was forked before the reply.")
            fork.set_status("paused", f"Forked from session {self._store.id} at: {self.moment.label}.")
        return fork.id

    def _copy_steering(self, fork: int) -> None:
        """The session's pins, evictions and notes, as they are now."""
        original = self._store.id
        copy_overrides(self._store.db, original, fork)
        for note in self.memory.entries(original, kind="note", status="active"):
            if note.scope.session == original and note.override != "evicted":
                copy = self.memory.add_note(note.title, note.text, session=fork)
                if note.override:
                    self.memory.act("pin", copy.id, session=fork)

    def _options_of_a_fork(self) -> SessionOptions:
        options, settings = self._past.session.options, load_settings()
        changes = {"steps": len(self._past.steps) + settings.steps, "stop_early": False, "max_minutes": None}
        if any(FROM_FILE in event.data for event in self._whole.events):
            # It has no proposer of this engineer's yet. If none writes its language, an outside agent may.
            changes |= {"confirm": settings.confirm, "width": settings.width}
            with suppress(UserError):
                changes |= choose_proposer(settings.model_copy(update={"language": options.language}))
        return options.model_copy(update=changes)
