"""The search, as a state machine whose state is the store.

Each turn reads the history, makes the one move that is due and commits it, so the process may die at any
point and another carry on:

    reply not yet read -> read it;   attempt not yet judged -> judge it;
    limit reached -> finish;         otherwise -> plan, pack and ask
"""

import threading

from kcopilot.agent import stopping
from kcopilot.agent.asking import Exchange, drop_call, holds_a_candidate
from kcopilot.agent.bench import Bench
from kcopilot.agent.commands import after_commands
from kcopilot.agent.errors import StoppedError
from kcopilot.agent.history import History
from kcopilot.agent.judging import Referee
from kcopilot.agent.planner import Move, Planner
from kcopilot.agent.reading import read_reply, waste
from kcopilot.agent.situation import situation_at
from kcopilot.core.errors import UserError
from kcopilot.core.session import Call, Command
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Request, TransientError
from kcopilot.proposers.roster import assemble
from kcopilot.store.sessions import SessionStore

RETRY_SECONDS = (1.0, 4.0, 15.0)
LONGEST_WAIT_SECONDS = 120.0


class Loop:
    """Its owner holds the session's lease."""

    def __init__(self, store: SessionStore, bench: Bench, stop: threading.Event) -> None:
        self._store = store
        self._bench = bench
        self._stop = stop
        self._memory = Memory(store.db)
        self._referee = Referee(store, self._memory, bench)
        self._proposers = assemble(store.session().options)
        self._single_step = False
        self._failures = 0

    def run(self) -> None:
        """Until the session is no longer running and no command is pending."""
        self._memory.sync()
        self._recover()
        while True:
            if self._stop.is_set():
                raise StoppedError
            session = self._store.session()
            command = next(iter(self._store.commands.pending().items()), None)
            # A paused session is opened too, if it never was, so that its first prompt can be previewed.
            never_opened = session.status == "paused" and session.spec is None
            if self._bench.can_be_opened and (session.status == "running" or never_opened):
                self._bench.open(self._store, self._memory)
            elif command:
                self._obey(*command)
            elif session.status == "running":
                self._advance(History.load(self._store))
            else:
                return

    def _advance(self, history: History) -> None:
        if call := next((call for call in history.calls if call.state == "answered"), None):
            self._read(history, call)
        elif attempt := history.unjudged:
            self._referee.judge(history, attempt)
            self._end_step()
        elif reason := stopping.limit_reached(history):
            self._finish(history, reason)
        elif waiting := history.open_calls:
            self._store.set_status("waiting", f"The {waiting[-1].plan.role} prompt awaits a reply.")
        elif move := Planner(history, self._memory, self._proposers).next_move():
            self._ask(history, move)
        else:
            from_scratch = Request(situation=situation_at(history, None))
            has_drafts = bool(self._proposers["builtin"].moves(from_scratch))
            self._finish(history, stopping.nothing_left_reason(history, has_drafts))

    def _ask(self, history: History, move: Move) -> None:
        request, briefing = move.request, move.briefing
        if briefing.plan.proposer != "builtin":
            if briefing.working_set is None:
                raise UserError(briefing.problem or "")
            allowance = stopping.reply_allowance(history, briefing.working_set)
            if allowance is None:
                self._finish(history, stopping.cost_limit_reason(history))
                return
            request = request.model_copy(
                update={"prompt": briefing.working_set.text, "max_tokens": allowance}
            )
        exchange = Exchange(self._store, self._memory, history.session.options, briefing, self._stop)
        try:
            exchange.conduct(self._proposers[briefing.plan.proposer], request)
        except TransientError as error:
            self._back_off(error)
        else:
            self._failures = 0

    def _back_off(self, error: TransientError) -> None:
        """The next turn asks again, with a fresh working set and a fresh look at the cost."""
        failures, self._failures = self._failures, 0
        if failures == len(RETRY_SECONDS) or (error.retry_after or 0) > LONGEST_WAIT_SECONDS:
            raise error
        self._failures = failures + 1
        seconds = RETRY_SECONDS[failures] if error.retry_after is None else error.retry_after
        self._store.events.add("notice", f"{error.cause} Trying again in {seconds:g} s.")
        self._stop.wait(seconds)

    def _read(self, history: History, call: Call) -> None:
        with self._store.transaction():
            try:
                if read_reply(self._store, self._memory, history, call):
                    return
            except UserError as error:
                # Only a cut reply has a remedy for the engineer. The rest is the model's to mend.
                waste(self._store, call, error.cause, error.remedy if call.note else "")
            self._end_step()

    def _end_step(self) -> None:
        if self._single_step:
            self._store.set_status("paused", "Paused after one step.")

    def _finish(self, history: History, reason: str) -> None:
        self._referee.settle(history)
        with self._store.transaction():
            for call in history.open_calls:
                drop_call(self._store, call, reason)
            self._store.set_status("finished", reason)

    def _obey(self, command_id: int, command: Command) -> None:
        with self._store.transaction():
            self._store.commands.mark_obeyed(command_id)
            session = self._store.session()
            self._store.set_options(after_commands(session, [command]).options)
            if command.kind == "pause" and session.status == "running":
                self._store.set_status("paused", "Paused.")
            elif command.kind in ("step", "resume") or (
                command.kind == "more_steps" and session.status == "finished"
            ):
                self._single_step = command.kind == "step"
                self._store.set_status("running")
            self._store.events.add("command", command.kind, value=command.value)
        if command.kind == "profile":
            self._profile(command.value)

    def _profile(self, number: int | None) -> None:
        history = History.load(self._store)
        attempt = history.attempt(number)
        if attempt and attempt.timing and self._bench.can_be_opened:
            self._bench.open(self._store, self._memory)
            history = History.load(self._store)
            attempt = history.attempt(number)
        if attempt and attempt.timing:
            self._referee.deepen(history, attempt)
        else:
            self._store.events.add("notice", f"Attempt #{number} has no correct run to profile.")

    def _recover(self) -> None:
        """Closes the calls that a killed process left open, keeping any candidate that had arrived."""
        history = History.load(self._store)
        for call in history.open_calls:
            if call.plan.proposer == history.session.options.proposer == "external":
                continue
            if holds_a_candidate(call.reply):
                self._store.calls.update(call, state="answered")
            else:
                drop_call(self._store, call, "Interrupted.")
