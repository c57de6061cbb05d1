"""Obeys the engineer's commands, as soon as each can be obeyed."""

from functools import partial
from typing import Any

from kcopilot.agent.agenda import Chore
from kcopilot.agent.asking import close_call
from kcopilot.agent.bench import Bench
from kcopilot.agent.briefer import Briefer
from kcopilot.agent.calling import Caller
from kcopilot.agent.commands import after_commands, limits_of
from kcopilot.agent.errors import StoppedError
from kcopilot.agent.explaining import explain, explanation_plan
from kcopilot.agent.history import History
from kcopilot.agent.judging import Referee
from kcopilot.agent.reading import add_submission
from kcopilot.core.errors import KcopilotError
from kcopilot.core.evaluation import KernelCode
from kcopilot.core.session import Attempt, Call, Command
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.memory.memory import Memory
from kcopilot.proposers.protocol import Proposer
from kcopilot.store.sessions import SessionStore


class Steering:
    def __init__(
        self,
        store: SessionStore,
        memory: Memory,
        bench: Bench,
        referee: Referee,
        caller: Caller,
        model: Proposer | None,
    ) -> None:
        self.is_pausing = False
        self.may_pay = False
        """The engineer has allowed one paid call."""
        self._step_began: int | None = None
        self._store = store
        self._memory = memory
        self._bench = bench
        self._referee = referee
        self._caller = caller
        self._model = model

    @property
    def is_stepping(self) -> bool:
        return self._step_began is not None

    def has_stepped(self, history: History) -> bool:
        return self._step_began is not None and self._progress(history) > self._step_began

    def obey_next(self, history: History, pending: dict[int, Command]) -> bool:
        """False when none can be obeyed yet."""
        self.is_pausing = False
        for number, command in pending.items():
            if (
                command.kind == "pause"
                and history.session.status == "running"
                and self._bench.errands.running
            ):
                overruled = any(n > number and c.kind in ("resume", "step") for n, c in pending.items())
                if not overruled:
                    self.is_pausing = True
                    continue
            if command.kind in ("profile", "assembly"):
                if self._inspect(history, number, command):
                    return True
            elif command.kind != "submit" or history.session.spec:
                self._obey(history, number, command)
                return True
        return False

    def relay(self, history: History, call: Call) -> None:
        """The explainer's reply."""
        model, plan = history.session.options.model, call.plan
        with self._store.transaction():
            close_call(self._store, call, "used")
            by = model.for_role("explainer").name if model else None
            subject = plan.repairs or plan.parent
            self._store.events.add(
                "answer", call.reply.strip(), attempt=subject, question=plan.question, by=by
            )

    def _obey(self, history: History, number: int, command: Command) -> None:
        with self._store.transaction():
            session = self._store.session()
            self._acknowledge(number, command, was=limits_of(session.options))
            grants = command.kind in ("branch", "force_skill") and bool(command.value or command.text)
            commands = [command]
            if grants and session.status == "finished":
                lacking = max(len(history.steps) + 1 - session.options.steps, 0)
                commands.append(Command(kind="more_steps", value=lacking))
            self._store.set_options(after_commands(session, commands).options)
            match command.kind:
                case "pause" if session.status == "running":
                    self._store.set_status("paused", "Paused.")
                case "cancel" if not self._caller.cancel():
                    self._store.events.add("notice", "No call is in flight.")
                case "cancel" if session.status == "running" and self._is_searching(history):
                    self._store.set_status("paused", "The call was cancelled.")
                case "step" | "resume":
                    # Only a call whose cost was shown is allowed. It runs on to the next to be confirmed.
                    self.may_pay = command.kind == "step" and history.awaits_confirmation
                    is_single = command.kind == "step" and not self.may_pay
                    self._step_began = self._progress(history) if is_single else None
                    self._store.set_status("running")
                case "confirm_calls" if history.awaits_confirmation and not command.value:
                    self._store.set_status("running")
                case "hint" if command.text and session.options.proposer == "builtin":
                    notice = "The built-in proposer reads no hints. Force or pin a skill to steer it."
                    self._store.events.add("notice", notice)
                case "submit":
                    add_submission(self._store, command.text, command.value)
            if session.status == "finished" and commands[-1].kind == "more_steps":
                self._step_began = self._progress(history) if grants else None
                self._store.restart_clock()
                self._store.set_status("running")
        if command.kind == "explain" and (attempt := history.attempt(command.value)):
            self._explain(history, attempt, command.text)

    def _is_searching(self, history: History) -> bool:
        """Whether there is more to cancel than an explanation."""
        return bool(history.in_flight) or not self._caller.flights

    def _acknowledge(self, number: int, command: Command, **data: Any) -> None:
        if command.text and command.kind != "submit":
            data["words"] = command.text
        with self._store.transaction():
            self._store.commands.mark_obeyed(number)
            self._store.events.add("command", command.kind, value=command.value, **data)

    def _progress(self, history: History) -> int:
        return self._referee.verdicts + sum(call.state == "wasted" for call in history.steps)

    def _explain(self, history: History, attempt: Attempt, question: str) -> None:
        def from_the_record(why: KcopilotError | str | None = None) -> None:
            text = explain(history, self._memory, attempt, self._store.calls.briefing(attempt.call))
            if why:
                text = f"The model did not answer. {why}\n\n{text}"
            self._store.events.add("answer", text, attempt=attempt.number, question=question, by=None)

        if self._model is None:
            return from_the_record()
        move = Briefer(history, self._memory).brief(explanation_plan(attempt, question))
        if move.briefing.problem:
            return from_the_record(move.briefing.problem)
        if quote := self._caller.quote(history, move):
            return self._caller.place(history, self._model, move, quote, from_the_record)
        return from_the_record("The cost limit would not cover the call.")

    def _inspect(self, history: History, number: int, command: Command) -> bool:
        """False while it waits for a worker."""
        attempt = history.attempt(command.value)
        is_profile = command.kind == "profile"
        try:
            if attempt is None or (is_profile and attempt.evaluation and attempt.timing is None):
                raise KcopilotError(f"Attempt #{command.value} has no correct run to profile.")
            if is_profile and not self._bench.is_adopted:
                self._bench.adopt(self._store, self._memory)
                return True
            # Looking at machine code must not move the session to this machine.
            self._bench.open(self._store)
            is_taken = is_profile and attempt.number in self._bench.working
            if is_taken or not self._bench.has_room(self._store):
                return False
        except StoppedError:
            raise
        except KcopilotError as error:
            self._acknowledge(number, command)
            if is_profile:
                self._store.events.add("notice", str(error))
            else:
                self._show_assembly(command.value, str(error))
            return True
        if is_profile and attempt.evaluation is None:
            self._referee.begin(history, Chore("judge", attempt))
            return True
        self._acknowledge(number, command)
        if is_profile:
            self._referee.begin(history, Chore("ncu", attempt))
        else:
            done = partial(self._show_assembly, attempt.number)
            self._bench.start(self._store, ("assembly", number), partial(_assemble, attempt.source), done)
        return True

    def _show_assembly(self, attempt: int | None, found: list[KernelCode] | str) -> None:
        kernels = [] if isinstance(found, str) else [kernel.model_dump() for kernel in found]
        why = found if isinstance(found, str) else "" if found else "It launches no kernel of its own."
        self._store.events.add("assembly", why, attempt=attempt, kernels=kernels)


def _assemble(source: str, evaluator: Evaluator) -> list[KernelCode] | str:
    """The kernels, or why there are none."""
    try:
        return evaluator.assembly(source)
    except KcopilotError as error:
        return str(error)
