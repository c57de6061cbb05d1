"""Reads snapshots from a view, doing again only the work whose inputs have changed."""

import time
from functools import lru_cache

from kcopilot.agent import History, View
from kcopilot.core.facts import Diagnosis
from kcopilot.core.hardware import GpuState
from kcopilot.core.session import Attempt, Briefing, Command, Event, SessionStatus
from kcopilot.evaluation.monitor import read_gpu_state
from kcopilot.tui.listing import diff_of, listing_of, reply_listing
from kcopilot.tui.live.snapshot import MOST_PROPOSALS, Draft, Interest, Phase, Shelf, Snapshot, Subject

# Enough of the past to tell what a session that is joined midway is doing.
_EVENTS_LOOKED_BACK = 500
_THINKING_KEPT = 2_000
_ENDS_A_STAGE = ("opened", "verdict", "call", "status")


class Observer:
    """It lives on its view's thread."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._session = view.history().session.id
        last = view.last_event()
        self._seen = max(last - _EVENTS_LOOKED_BACK, 0)
        # The notices of a session that has yet to start are news. Those of an older one are not.
        self._old_news = last if view.history().calls else 0
        self._stage: Event | None = None
        self._thinking = ""
        self._diagnosed: tuple[Attempt | None, Diagnosis | None] = (None, None)
        self._briefing = lru_cache(maxsize=32)(view.briefing)
        self._reply_listing = lru_cache(maxsize=1)(reply_listing)
        self._shelf = lru_cache(maxsize=1)(self._read_shelf)
        self._gpu = lru_cache(maxsize=1)(self._read_gpu)

    def read(
        self, interest: Interest, preview: Briefing | None, driven_here: bool
    ) -> tuple[Snapshot, list[str]]:
        """The session as it stands, and the notices since the last reading."""
        view = self._view
        # A command is marked obeyed as it takes effect. Read in this order, it cannot be missed by both.
        pending = view.pending_commands()
        notices = self._catch_up()
        history = view.history()
        driven = driven_here or view.has_driver()
        phase = _phase(history.session.status, pending, driven)
        attempt = history.attempt(interest.attempt) or _followed(history, phase)
        following = interest.attempt is None
        judged = _last_judged(history, attempt) if following else attempt
        profiled = _nearest_profile(history, judged)
        machine = history.session.machine
        snapshot = Snapshot(
            history=history,
            phase=phase,
            driven_elsewhere=driven and not driven_here,
            stage=self._stage if driven else None,
            following=following,
            task_listing=listing_of(history.session.task.source),
            draft=self._draft(history) if driven else None,
            subject=self._subject(history, attempt) if attempt else None,
            judged=judged,
            profiled=profiled,
            diagnosis=self._diagnosis(profiled),
            shelf=self._shelf(interest.query, interest.entries, _at_stake(preview), view.memory.revision()),
            gpu=self._gpu(int(time.monotonic())) if machine and machine.source == "measured" else None,
            preview=preview,
        )
        return snapshot, notices

    def _catch_up(self) -> list[str]:
        notices = []
        for event in self._view.events(self._seen):
            self._seen = event.id
            if event.kind == "stage":
                self._stage = event
            elif event.kind in _ENDS_A_STAGE:
                self._stage, self._thinking = None, ""
            elif event.kind == "thinking":
                self._thinking = (self._thinking + event.text)[-_THINKING_KEPT:]
            elif event.kind == "notice" and event.id > self._old_news:
                notices.append(event.text)
        return notices

    def _draft(self, history: History) -> Draft | None:
        call = history.calls[-1] if history.calls else None
        if call and call.state in ("open", "answered") and call.plan.proposer == "claude":
            return Draft(call, self._thinking, self._reply_listing(call.reply))
        return None

    def _subject(self, history: History, attempt: Attempt) -> Subject:
        base = history.attempt(attempt.repairs or attempt.parent)
        diff = diff_of(base.source, attempt.source) if base else None
        return Subject(attempt, self._briefing(attempt.call), listing_of(attempt.source), base, diff)

    def _diagnosis(self, attempt: Attempt | None) -> Diagnosis | None:
        if attempt != self._diagnosed[0]:
            self._diagnosed = (attempt, self._view.diagnosis(attempt) if attempt else None)
        return self._diagnosed[1]

    def _read_shelf(self, query: str, limit: int, at_stake: tuple[str, ...], _revision: int) -> Shelf:
        memory = self._view.memory
        entries = memory.entries(self._session, query=query, limit=limit + 1)
        proposals = memory.entries(self._session, status="proposed", limit=MOST_PROPOSALS + 1)
        has_more, entries = len(entries) > limit, entries[:limit]
        if not query:
            urgent = [entry for entry in entries if entry.status == "proposed" or entry.override]
            relevant = [memory.get(entry_id, self._session) for entry_id in at_stake]
            entries = list({entry.id: entry for entry in [*urgent, *relevant, *entries]}.values())
        return Shelf(query, entries, has_more, len(proposals))

    def _read_gpu(self, _second: int) -> GpuState | None:
        return read_gpu_state()


def _at_stake(preview: Briefing | None) -> tuple[str, ...]:
    """The entries in the next prompt, and the skills that the next step could use."""
    if preview is None:
        return ()
    included = preview.working_set.included if preview.working_set else []
    return (*included, *(choice.id for choice in preview.choices if choice.eligible))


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
    """The newest attempt while the search goes on, and its result once it is over."""
    return (history.leader if phase == "finished" else None) or history.latest


def _last_judged(history: History, attempt: Attempt | None) -> Attempt | None:
    earlier = history.attempts[: attempt.number] if attempt else []
    return next((other for other in reversed(earlier) if other.evaluation), attempt)


def _nearest_profile(history: History, attempt: Attempt | None) -> Attempt | None:
    nearest = (attempt, history.attempt(attempt.parent), history.leader) if attempt else ()
    return next((a for a in nearest if a and a.timing and a.evaluation and a.evaluation.profile), None)
