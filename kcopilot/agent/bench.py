"""A session's worker, started only when there is something for it to do."""

import threading
from collections.abc import Callable

from kcopilot.agent.errors import DeferredError, StoppedError
from kcopilot.core.errors import WorkerError
from kcopilot.core.session import Session
from kcopilot.core.task import JudgeOptions, Machine, Task
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore

EvaluatorFactory = Callable[[Task, JudgeOptions], Evaluator]


class Bench:
    def __init__(self, factory: EvaluatorFactory | None, stop: threading.Event) -> None:
        """With no factory, whatever needs the worker is deferred."""
        self._factory = factory
        self._stop = stop
        self._evaluator: Evaluator | None = None

    @property
    def can_be_opened(self) -> bool:
        return self._factory is not None and self._evaluator is None

    @property
    def evaluator(self) -> Evaluator:
        if evaluator := self._evaluator:
            return evaluator
        raise StoppedError if self._factory else DeferredError

    def open(self, store: SessionStore, memory: Memory) -> None:
        """Starts the worker, and records the machine that it finds and its description of the task."""
        assert self._factory
        session = store.session()
        store.events.add("stage", "open")
        evaluator = self._evaluator = self._factory(session.task, session.options.judge)
        # Checked after the assignment: a stop either shows here or finds the evaluator to close.
        if self._stop.is_set():
            raise StoppedError
        machine, spec = evaluator.open()
        with store.transaction():
            store.set_machine(machine, spec)
            store.events.add("opened", describe_machine(machine))
            for note in _notes(session, machine) + ([] if session.spec else spec.notes):
                store.events.add("notice", note)
        try:
            if session.options.use_memory:
                memory.index_docstrings(machine.toolchain, evaluator.docstrings)
        except WorkerError as error:
            if self._stop.is_set():
                raise
            why = error.cause.splitlines()[-1]
            store.events.add("notice", f"Prompts will lack Triton's docstrings, which cannot be read: {why}")

    def close(self) -> None:
        """Safe from any thread; it aborts an evaluation in flight."""
        evaluator, self._evaluator = self._evaluator, None
        if evaluator:
            evaluator.close()


def describe_machine(machine: Machine) -> str:
    if machine.source == "measured":
        return f"Times are measured on {machine.gpu.name} ({machine.toolchain})."
    return (
        "No GPU: kernels are checked in Triton's interpreter at small sizes, and times are estimated for"
        f" {machine.gpu.name} ({machine.toolchain})."
    )


def _notes(session: Session, machine: Machine) -> list[str]:
    if session.machine and describe_machine(session.machine) != describe_machine(machine):
        return ["The session was last judged on another machine. Only times from this one are compared."]
    return []
