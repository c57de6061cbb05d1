"""Everything that the screen shows at one moment."""

from dataclasses import dataclass
from typing import Literal

from kcopilot.agent import History
from kcopilot.core.facts import Diagnosis
from kcopilot.core.hardware import GpuState
from kcopilot.core.memory import Entry
from kcopilot.core.session import Attempt, Briefing, Call, Event, Session, SessionStatus
from kcopilot.tui.listing import Listing

ENTRIES_AT_FIRST = 200
MOST_PROPOSALS = 99

Phase = SessionStatus | Literal["pausing"]
"""The status as the engineer should read it, with the commands that are still on their way."""


@dataclass(frozen=True)
class Interest:
    """What the engineer has asked to see."""

    attempt: int | None = None
    """None follows the agent."""
    query: str = ""
    entries: int = ENTRIES_AT_FIRST


@dataclass(frozen=True)
class Subject:
    """The attempt that the panes are about."""

    attempt: Attempt
    briefing: Briefing
    listing: Listing
    base: Attempt | None
    """What it changed: the failure that it repairs, or else its parent."""
    diff: Listing | None


@dataclass(frozen=True)
class Draft:
    """A model's reply while it arrives."""

    call: Call
    thinking: str
    listing: Listing


@dataclass(frozen=True)
class Shelf:
    """The entries that match the search: proposals, overrides, those at stake in the next step, the rest."""

    query: str
    entries: list[Entry]
    has_more: bool
    proposals: int
    """Whatever the search. It stops counting just above `MOST_PROPOSALS`."""


@dataclass(frozen=True)
class Snapshot:
    history: History
    phase: Phase
    driven_elsewhere: bool
    stage: Event | None
    """What the worker is busy with."""
    following: bool
    task_listing: Listing
    draft: Draft | None
    subject: Subject | None
    judged: Attempt | None
    """The subject or, while the agent is followed and that awaits its verdict, the last to have one."""
    profiled: Attempt | None
    """The subject or, when that has no profile, the nearest attempt that has."""
    diagnosis: Diagnosis | None
    """Of `profiled`."""
    shelf: Shelf
    gpu: GpuState | None
    preview: Briefing | None
    """The next step. It is packed on another thread, so may trail the rest by a moment."""

    @property
    def session(self) -> Session:
        return self.history.session

    @property
    def busy(self) -> bool:
        return self.phase in ("running", "pausing")
