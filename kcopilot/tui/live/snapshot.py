"""Everything that the screen shows at one moment."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kcopilot.agent import History
from kcopilot.core.facts import Diagnosis
from kcopilot.core.hardware import GpuState
from kcopilot.core.session import Attempt, Briefing, Call, Event, Session, SessionStatus
from kcopilot.tui.listing import Listing
from kcopilot.tui.live.shelf import Search, Shelf

Phase = SessionStatus | Literal["pausing"]
"""The status as the engineer should read it, with the commands that are still on their way."""
Against = Literal["parent", "best", "nothing"]


@dataclass(frozen=True)
class Interest:
    """What the engineer has asked to see."""

    attempt: int | None = None
    """None follows the agent."""
    against: Against = "parent"
    search: Search = field(default_factory=Search)
    moment: int = 0
    """In a replay, an index into its moments."""


class Position(NamedTuple):
    """Where a replay stands."""

    place: int
    moments: int
    label: str
    seconds: float
    """Since the session began."""


@dataclass(frozen=True)
class Subject:
    """The attempt that the panes are about."""

    attempt: Attempt
    briefing: Briefing
    listing: Listing
    bases: dict[Against, Attempt]
    """What it can be compared with. The `parent` of a repair is the failure that it repairs."""
    against: Against
    diff: Listing | None


@dataclass(frozen=True)
class Draft:
    """A model's reply while it arrives."""

    call: Call
    thinking: str
    listing: Listing
    others: int = 0
    """Further calls in flight."""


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
    tree: list[str]
    """Each attempt's row of the lineage graph."""
    answers: tuple[Event, ...]
    shelf: Shelf
    preview: Briefing | None
    """The next step. It is packed on another thread, so may trail the rest by a moment."""
    packing_failure: str | None = None
    """Why `preview` is missing or out of date."""
    gpus: dict[str, GpuState] = field(default_factory=dict)
    position: Position | None = None
    """None unless this is a replay."""

    @property
    def session(self) -> Session:
        return self.history.session

    @property
    def busy(self) -> bool:
        """The engineer's own edit is judged even while the search stands still."""
        return self.phase in ("running", "pausing") or self.stage is not None
