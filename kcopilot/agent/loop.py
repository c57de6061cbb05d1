"""The search, as a state machine whose state is the store.

Each turn reads the history, makes the one move that is due and commits it, so the process may die at any
point and another carry on:

    command -> obey it;              reply not yet read -> read it;
    chore for an idle worker -> start it;   room for another proposal -> plan, pack and ask;
    nothing in flight -> wait for an outside agent, or finish

Calls and chores run as errands, and the loop takes its next turn when one of them ends.
"""

import threading
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from kcopilot.agent import stopping
from kcopilot.agent.agenda import Chore, chores, next_question
from kcopilot.agent.asking import Exchange, drop_call, open_call, recover_calls
from kcopilot.agent.bench import Bench
from kcopilot.agent.briefer import Move
from kcopilot.agent.calling import Caller, Quote
from kcopilot.agent.errors import DeferredError, StoppedError
from kcopilot.agent.follower import Follower
from kcopilot.agent.history import CONFIRMATION, History
from kcopilot.agent.judging import Referee
from kcopilot.agent.planner import Planner
from kcopilot.agent.reading import read_reply, waste
from kcopilot.agent.situation import situation_at
from kcopilot.agent.steering import Steering
from kcopilot.core.errors import UserError
from kcopilot.core.session import CRITICS, Call, Command, Plan
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Request
from kcopilot.proposers.roster import assemble
from kcopilot.store.sessions import SessionStore

RETRY_SECONDS = (1.0, 4.0, 15.0)
_POLL_SECONDS = 0.05


class Loop:
    """Its owner holds the session's lease."""

    def __init__(self, database: Path, store: SessionStore, bench: Bench, stop: threading.Event) -> None:
        self._store = store
        self._bench = bench
        self._errands = bench.errands
        self._stop = stop
        self._memory = memory = Memory(store.db)
        self._proposers = assemble(store.session().options)
        self._history = Follower(store).history
        self._referee = Referee(store, memory, bench, self._history)
        self._caller = Caller(store, database, bench.errands, stop, RETRY_SECONDS)
        model = self._proposers.get("claude")
        self._steering = Steering(store, memory, bench, self._referee, self._caller, model)
        self._clocked_at = 0.0

    def run(self) -> dict[int, Command]:
        """Until the session is no longer running and nothing is in flight. Returns the commands that wait."""
        self._memory.sync()
        recover_calls(self._store, self._history())
        self._clocked_at = time.monotonic()
        try:
            while not self._stop.is_set():
                pending, backing_off = self._store.commands.pending(), self._caller.is_backing_off
                if self._turn(pending):
                    continue
                if not (self._errands.running or backing_off or self._caller.is_backing_off):
                    return pending
                self._wait(pending, backing_off)
            raise StoppedError
        finally:
            self._land_everything()

    def _turn(self, pending: dict[int, Command]) -> bool:
        """False when there is nothing to do for now."""
        history = self._history()
        session, bench = history.session, self._bench
        self._clock(session.status == "running")
        # A paused session is opened too, if it never was, so that its first prompt can be previewed.
        never_opened = session.status == "paused" and session.spec is None
        if (session.status == "running" or never_opened) and not (bench.is_adopted or bench.is_deferred):
            bench.adopt(self._store, self._memory)
            return True
        if self._steering.obey_next(history, pending):
            return True
        if call := next((call for call in history.calls if call.state == "answered"), None):
            self._read(call)
            return True
        if session.status != "running" or self._steering.is_pausing:
            asked = [a for a in history.attempts if a.proposer == "engineer" and a.evaluation is None]
            return self._work(history, [Chore("judge", attempt) for attempt in asked])
        if session.spec is None:
            raise DeferredError
        return self._advance(history)

    def _advance(self, history: History) -> bool:
        is_late = stopping.is_out_of_time(history, self._store.seconds_run())
        due = [chore for chore in chores(history) if chore.kind == "judge" or not is_late]
        if self._work(history, due):
            return True
        has_stepped = self._steering.has_stepped(history)
        if not (is_late or has_stepped or self._caller.is_backing_off) and self._ask():
            return True
        if self._errands.running or self._caller.is_backing_off:
            return False
        reason = stopping.time_limit_reason(history) if is_late else stopping.limit_reached(history)
        prompts = history.open_prompts
        if prompts and not is_late and (not reason or any(c.plan.role in CRITICS for c in prompts)):
            self._store.set_status("waiting", stopping.waiting_reason(prompts))
        elif due:
            raise DeferredError
        elif has_stepped and not reason:
            self._store.set_status("paused", "Paused after one step.")
        else:
            self._finish(history, reason or self._nothing_left(history))
        return True

    def _work(self, history: History, due: list[Chore]) -> bool:
        chore = next((chore for chore in due if chore.attempt.number not in self._bench.working), None)
        if chore is None or self._bench.is_deferred:
            return False
        if not self._bench.is_adopted:
            self._bench.adopt(self._store, self._memory)
        elif self._bench.has_room(self._store):
            self._referee.begin(history, chore)
        else:
            return False
        return True

    def _ask(self) -> bool:
        options = self._store.session().options
        # An outside agent reads its prompts after the batch, so they may as well know all of its verdicts.
        if options.proposer == "external" and self._errands.running:
            return False
        width = 1 if self._steering.is_stepping or options.confirm else options.width
        # An outside agent's reply opens prompts too, from another process.
        with self._store.transaction() if options.proposer == "external" else nullcontext():
            history = self._history()
            if self._caller.has_unheard_failure(history):
                return False
            planner = Planner(history, self._memory, self._proposers, self._store.is_reviewed_elsewhere())
            move = next_question(history, planner, width)
            if move is None:
                return False
            plan = move.briefing.plan
            # A budget that holds no prompt is refused before the seed, which would take minutes.
            if move.briefing.problem and (plan.proposer != "builtin" or (plan.seed and not history.calls)):
                raise UserError(move.briefing.problem)
            if plan.proposer == "builtin":
                self._draft(history, move)
                return True
            if plan.proposer == "external":
                open_call(self._store, move.briefing)
                return True
        return self._pay_for(history, move)

    def _draft(self, history: History, move: Move) -> None:
        call = open_call(self._store, move.briefing)
        if unmet := _unmet_wish(history, call.plan):
            self._store.events.add("notice", unmet)
        exchange = Exchange(self._store, self._memory, history.session.options, move.briefing, call)
        exchange.conduct(self._proposers["builtin"], move.request)

    def _pay_for(self, history: History, move: Move) -> bool:
        quote = self._caller.quote(history, move)
        # What is set aside for the calls in flight mostly comes back, so a full reply is worth waiting for.
        if self._caller.flights and (quote is None or quote.is_trimmed):
            return False
        must_confirm = history.session.options.confirm and not self._steering.may_pay
        if (quote is None or must_confirm) and self._errands.running:
            return False
        if quote is None:
            self._finish(history, stopping.cost_limit_reason(history))
        elif must_confirm:
            self._store.set_status("paused", _confirmation(move.briefing.plan, quote))
        else:
            self._steering.may_pay = False
            self._caller.place(history, self._proposers["claude"], move, quote)
        return True

    def _read(self, call: Call) -> None:
        with self._store.transaction():
            history = self._history()
            if call.plan.role == "explainer":
                self._steering.relay(history, call)
                return
            try:
                read_reply(self._store, self._memory, history, call)
            except UserError as error:
                # Only a cut reply has a remedy for the engineer. The rest is the model's to mend.
                waste(self._store, call, error.cause, error.remedy if call.note else "")

    def _finish(self, history: History, reason: str) -> None:
        if best := self._referee.unsettled(history):
            if self._bench.is_deferred:
                raise DeferredError
            if self._bench.has_room(self._store):
                self._referee.settle(best)
            return
        with self._store.transaction():
            for call in self._history().open_calls:
                drop_call(self._store, call, reason)
            self._store.set_status("finished", reason)

    def _nothing_left(self, history: History) -> str:
        from_scratch = Request(situation=situation_at(history, None))
        return stopping.nothing_left_reason(history, bool(self._proposers["builtin"].moves(from_scratch)))

    def _wait(self, pending: dict[int, Command], backing_off: bool) -> None:
        """Until an errand ends, a command comes or a back-off is over."""
        while not (self._stop.is_set() or self._errands.collect(_POLL_SECONDS)):
            if self._store.commands.pending() != pending or backing_off != self._caller.is_backing_off:
                return

    def _land_everything(self) -> None:
        """After a failure, what is in flight has been paid for, so it is left to arrive and be stored."""
        while self._errands.running:
            with suppress(Exception):
                self._errands.collect(_POLL_SECONDS)
                if any(command.kind == "cancel" for command in self._store.commands.pending().values()):
                    self._caller.cancel()

    def _clock(self, is_running: bool) -> None:
        now = time.monotonic()
        if is_running:
            self._store.add_seconds(now - self._clocked_at)
        self._clocked_at = now


def _confirmation(plan: Plan, quote: Quote) -> str:
    cost = "its price is unknown" if quote.most_usd is None else f"it may cost up to ${quote.most_usd:.2f}"
    return f"{CONFIRMATION} {quote.model} as the {plan.role.replace('_', ' ')}; {cost}. Step to allow it."


def _unmet_wish(history: History, plan: Plan) -> str | None:
    branch, skill = history.branch, history.forced_skill
    if not plan.wishes or (branch in (None, plan.parent) and skill in (None, plan.skill)):
        return None
    what = f"apply {skill}{f' to #{branch}' if branch else ' here'}" if skill else f"build on #{branch}"
    return f"The built-in proposer cannot {what}, so it goes on with its own choice. A model could."
