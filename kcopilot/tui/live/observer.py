"""Reads snapshots from a view, doing again only the work whose inputs have changed."""

from functools import lru_cache

from kcopilot.agent import History, View
from kcopilot.core.facts import Diagnosis
from kcopilot.core.session import Attempt, Briefing, Command, Event, SessionStatus
from kcopilot.tui.listing import diff_of, listing_of, reply_listing
from kcopilot.tui.live.shelf import Search, Shelf, ShelfReader
from kcopilot.tui.live.snapshot import Against, Draft, Interest, Phase, Snapshot, Subject
from kcopilot.tui.plots.lineage import lineage_rows

# Enough of the past to tell what a session that is joined midway is doing.
_EVENTS_LOOKED_BACK = 500
_THINKING_KEPT = 2_000
_ENDS_A_STAGE = ("opened", "verdict", "status", "swept", "assembly")
_NEWS = ("notice", "answer", "assembly")


class Observer:
    """It lives on its view's thread."""

    def __init__(self, view: View) -> None:
        self._view = view
        last = view.last_event()
        self._seen = self._first_event()
        # The notices of a session that has yet to start are news. Those of an older one are not.
        self._old_news = last if view.history().calls else 0
        self._stage: Event | None = None
        self._thinking: dict[int | None, str] = {}
        self._answers: tuple[Event, ...] = ()
        self._tree: list[str] = []
        self._diagnosed: tuple[Attempt | None, Diagnosis | None] = (None, None)
        self._briefing = lru_cache(maxsize=32)(view.briefing)
        self._reply_listing = lru_cache(maxsize=1)(reply_listing)
        self._shelves = ShelfReader(view.memory, view.history().session.id)

    def read(
        self, interest: Interest, preview: Briefing | None, driven_here: bool, focus: int | None = None
    ) -> tuple[Snapshot, list[Event]]:
        """The session as it stands, and the notices and answers since the last reading.

        `focus` is the attempt to follow in place of the newest.
        """
        view = self._view
        # A command is marked obeyed as it takes effect. Read in this order, it cannot be missed by both.
        pending = view.pending_commands()
        news = self._catch_up()
        history = view.history()
        driven = driven_here or view.has_driver()
        phase = _phase(history.session.status, pending, driven)
        attempt = history.attempt(interest.attempt or focus) or _followed(history, phase)
        following = history.attempt(interest.attempt) is None
        judged = _last_judged(history, attempt) if following else attempt
        profiled = _nearest_profile(history, judged)
        if len(self._tree) != len(history.attempts):
            self._tree = lineage_rows([each.repairs or each.parent for each in history.attempts])
        snapshot = Snapshot(
            history=history,
            phase=phase,
            driven_elsewhere=driven and not driven_here,
            stage=self._stage if driven else None,
            following=following,
            task_listing=listing_of(history.session.task.source),
            draft=self._draft(history) if driven else None,
            subject=self._subject(history, attempt, interest.against) if attempt else None,
            judged=judged,
            profiled=profiled,
            diagnosis=self._diagnosis(profiled),
            tree=self._tree,
            answers=self._answers,
            shelf=self._shelf(interest.search, preview),
            preview=preview,
        )
        return snapshot, news

    def _first_event(self) -> int:
        return max(self._view.last_event() - _EVENTS_LOOKED_BACK, 0)

    def _catch_up(self) -> list[Event]:
        events = self._view.events(self._seen)
        for event in events:
            self._seen = event.id
            if event.kind == "stage":
                self._stage = event
            elif event.kind in _ENDS_A_STAGE and self._stage:
                self._stage = self._stage if _are_apart(event, self._stage) else None
            elif event.kind == "thinking":
                self._thinking[event.call] = (self._thinking.get(event.call, "") + event.text)[
                    -_THINKING_KEPT:
                ]
            elif event.kind == "reply":
                self._thinking.pop(event.call, None)
            elif event.kind == "answer":
                self._answers += (event,)
        return [event for event in events if event.kind in _NEWS and event.id > self._old_news]

    def _draft(self, history: History) -> Draft | None:
        """Of several calls in flight the oldest is shown, so that the pane does not flit between them."""
        calls = [c for c in history.calls if c.state in ("open", "answered") and c.plan.proposer == "claude"]
        if not calls:
            return None
        call = calls[0]
        return Draft(call, self._thinking.get(call.id, ""), self._reply_listing(call.reply), len(calls) - 1)

    def _subject(self, history: History, attempt: Attempt, against: Against) -> Subject:
        bases: dict[Against, Attempt] = {}
        if parent := history.attempt(attempt.repairs or attempt.parent):
            bases["parent"] = parent
        if history.best and history.best not in (attempt, parent):
            bases["best"] = history.best
        if against == "best" and "best" not in bases:
            against = "parent"
        base = bases.get(against)
        diff = diff_of(base.source, attempt.source) if base else None
        briefing, listing = self._briefing(attempt.call), listing_of(attempt.source)
        return Subject(attempt, briefing, listing, bases, against if base else "nothing", diff)

    def _diagnosis(self, attempt: Attempt | None) -> Diagnosis | None:
        if attempt != self._diagnosed[0]:
            self._diagnosed = (attempt, self._view.diagnosis(attempt) if attempt else None)
        return self._diagnosed[1]

    def _shelf(self, search: Search, preview: Briefing | None) -> Shelf:
        return self._shelves.read(search, preview)


def _are_apart(event: Event, stage: Event) -> bool:
    """With several evaluations in flight, one's verdict does not end another's stage."""
    return bool(event.attempt and stage.attempt and event.attempt != stage.attempt)


def _phase(status: SessionStatus, pending: list[Command], driven: bool) -> Phase:
    if not driven:
        return "paused" if status == "running" else status
    phase: Phase = status
    for command in pending:
        if command.kind == "pause" and phase == "running":
            phase = "pausing"
        elif command.kind in ("resume", "step") or (command.kind == "more_steps" and phase == "finished"):
            phase = "running"
    return phase


def _followed(history: History, phase: Phase) -> Attempt | None:
    """The newest attempt while the search goes on, and its result once it is over, unless edited since."""
    if history.latest and history.latest.proposer == "engineer":
        return history.latest
    return (history.leader if phase == "finished" else None) or history.latest


def _last_judged(history: History, attempt: Attempt | None) -> Attempt | None:
    earlier = history.attempts[: attempt.number] if attempt else []
    return next((other for other in reversed(earlier) if other.evaluation), attempt)


def _nearest_profile(history: History, attempt: Attempt | None) -> Attempt | None:
    nearest = (attempt, history.attempt(attempt.parent), history.leader) if attempt else ()
    return next((a for a in nearest if a and a.timing and a.evaluation and a.evaluation.profile), None)
