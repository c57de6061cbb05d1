"""What a front end sees of a session, and how it steers it."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kcopilot.agent.commands import after_commands, check_command
from kcopilot.agent.follower import Follower
from kcopilot.agent.history import History
from kcopilot.core.facts import Diagnosis
from kcopilot.core.session import Attempt, Briefing, Command, CommandKind, Event, ProposerName
from kcopilot.store.lease import Lease
from kcopilot.store.sessions import SessionStore

if TYPE_CHECKING:
    from kcopilot.memory.memory import Memory
    from kcopilot.proposers.protocol import Proposer


class View:
    """It has its own connection, so each thread makes its own View.

    It works alike whether the session's driver is in this process, in another, or absent. The planner and
    the proposers are imported when first needed, to keep them off a screen's first frame.
    """

    def __init__(self, database: Path, session: int) -> None:
        self._store = SessionStore.open(database, session)
        self._lease = Lease(database, session)
        self._follower = Follower(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def events(self, after: int = 0, limit: int | None = None) -> list[Event]:
        """Those with an id above `after`. Cheap enough to poll; nothing in `history` changes without one."""
        return self._store.events.after(after, limit)

    def last_event(self) -> int:
        return self._store.events.last_id()

    def history(self) -> History:
        """The session with its attempts and calls. Only rows that have changed are read again.

        A new budget, step limit or wish shows as soon as it is sent, before the driver has obeyed it.
        """
        with self._store.reading():
            history = self._follower.history()
            session = after_commands(history.session, self.pending_commands())
        return history if session == history.session else replace(history, session=session)

    def briefing(self, call: int) -> Briefing:
        """The diagnosis, skill audit and working set behind a call, such as `attempt.call`."""
        return self._store.calls.briefing(call)

    def diagnosis(self, attempt: Attempt) -> Diagnosis | None:
        """An attempt's own bottleneck. None unless it ran correctly."""
        from kcopilot.agent.situation import situation_at

        return situation_at(self.history(), attempt).diagnosis if attempt.timing else None

    def preview(self) -> Briefing | None:
        """The next step as things now stand. It stores and spends nothing. None until the task is open."""
        history = self.history()
        if history.session.spec is None:
            return None
        from kcopilot.agent.planner import Planner

        return Planner(history, self.memory, self._proposers, self._store.is_reviewed_elsewhere()).preview()

    def room_for_pins(self) -> int | None:
        """The tokens that further pins may take, for `Memory.act`. None until the task is open."""
        briefing = self.preview()
        if briefing is None:
            return None
        return briefing.working_set.pin_room if briefing.working_set else 0

    def send(self, kind: CommandKind, value: int | None = None, text: str = "") -> None:
        """Queues a command for the driver. Sent before the driver starts, `pause` makes it start paused."""
        command = Command(kind=kind, value=value, text=text)
        check_command(command, self.history(), self.memory)
        self._store.commands.add(command)

    def pending_commands(self) -> list[Command]:
        """Sent but not yet obeyed, as there is no driver, or they wait for what is in flight."""
        return list(self._store.commands.pending().values())

    def has_driver(self) -> bool:
        return self._lease.is_held()

    @cached_property
    def memory(self) -> "Memory":
        """For listing entries, and for pins, evictions and approvals."""
        from kcopilot.memory.memory import Memory  # No first frame needs it.

        return Memory(self._store.db)

    @cached_property
    def _proposers(self) -> "dict[ProposerName, Proposer]":
        from kcopilot.proposers.roster import assemble

        return assemble(self._store.session().options)
