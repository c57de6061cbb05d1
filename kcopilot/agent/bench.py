"""A session's workers, one on each site, started only when there is something for them to do."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future

from kcopilot.agent.errands import Errands, Result
from kcopilot.agent.errors import DeferredError, StoppedError
from kcopilot.core.errors import KcopilotError, SiteLostError, WorkerError
from kcopilot.core.task import JudgeOptions, Machine, Task, TaskSpec
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore

EvaluatorFactory = Callable[[Task, JudgeOptions], Evaluator]
Sites = Callable[[], list[tuple[str, EvaluatorFactory]]]
"""Finds the sites, with their names. It may take minutes."""
_POLL_SECONDS = 0.05


class Bench:
    """All but `close` is for the loop's thread."""

    def __init__(self, sites: Sites | None, stop: threading.Event) -> None:
        """With no sites, whatever needs a worker is deferred."""
        self.errands = Errands()
        self.is_adopted = False
        """Whether the session has been told which machine this is."""
        self.working: set[Hashable] = set()
        self._sites = sites
        self._stop = stop
        self._lock = threading.Lock()
        self._names: dict[Evaluator, str] = {}
        self._idle: list[Evaluator] = []
        self._spare: list[tuple[str, EvaluatorFactory]] = []
        self._found: tuple[Machine, TaskSpec] | None = None
        self._is_growing = False

    @property
    def is_deferred(self) -> bool:
        return self._sites is None

    def open(self, store: SessionStore) -> tuple[Machine, TaskSpec]:
        """Starts a worker, unless one runs, on the first site within reach."""
        if self._sites is None:
            raise DeferredError
        if self._found is None:
            store.events.add("stage", "open")
            self._spare = self._find(self._sites)
        while self._found is None:
            evaluator = self._make(store)
            try:
                self._found = evaluator.open(on_stage=lambda name: store.events.add("stage", name))
                self._idle.append(evaluator)
            except KcopilotError as error:
                if not isinstance(error, SiteLostError):
                    self._retire(evaluator)
                    raise
                self._lose(store, evaluator, error)
        return self._found

    def adopt(self, store: SessionStore, memory: Memory) -> None:
        """Makes this the machine that the session is judged on, and records its description of the task."""
        session = store.session()
        machine, spec = self.open(store)
        moved = session.machine and describe_machine(session.machine) != describe_machine(machine)
        notes = ["The session was last judged on another machine. Only times from this one are compared."]
        with store.transaction():
            store.set_machine(machine, spec)
            store.events.add("opened", describe_machine(machine), machine=machine.model_dump(mode="json"))
            for note in (notes if moved else []) + ([] if session.spec else spec.notes):
                store.events.add("notice", note)
        self.is_adopted = True
        try:
            if session.options.use_memory and self._idle:
                memory.index_docstrings(machine.toolchain, self._idle[0].docstrings)
        except WorkerError as error:
            if self._stop.is_set():
                raise
            why = error.cause.splitlines()[-1]
            store.events.add("notice", f"Prompts will lack Triton's docstrings, which cannot be read: {why}")

    def has_room(self, store: SessionStore) -> bool:
        """Whether a worker is idle. If none is, one is started on another site."""
        if not self._idle and self._spare and not self._is_growing:
            evaluator, self._is_growing = self._make(store), True
            self.errands.start(evaluator.open, lambda outcome: self._welcome(store, evaluator, outcome))
        return bool(self._idle)

    def start(
        self,
        store: SessionStore,
        key: Hashable,
        work: Callable[[Evaluator], Result],
        done: Callable[[Result], None],
    ) -> None:
        """On an idle worker. If its site is lost and others remain, `done` is not called."""
        evaluator = self._idle.pop(0)
        self.working.add(key)

        def finish(outcome: Future[Result]) -> None:
            self.working.discard(key)
            if isinstance(error := outcome.exception(), SiteLostError):
                self._lose(store, evaluator, error)
            else:
                self._idle.append(evaluator)
                done(outcome.result())

        self.errands.start(lambda: work(evaluator), finish)

    def close(self) -> None:
        """Safe from any thread; it aborts the evaluations in flight."""
        with self._lock:
            evaluators, self._names = list(self._names), {}
        for evaluator in evaluators:
            evaluator.close()

    def reset(self) -> None:
        """Once no errand runs: closes it so that it can be opened anew."""
        self.close()
        self._idle, self._spare, self._found, self.is_adopted = [], [], None, False

    def _find(self, sites: Sites) -> list[tuple[str, EvaluatorFactory]]:
        """A host that does not answer cannot be hurried, so a stop abandons the search instead."""
        search = Errands()
        found: list[tuple[str, EvaluatorFactory]] = []
        search.start(sites, lambda outcome: found.extend(outcome.result()))
        while not search.collect(_POLL_SECONDS):
            if self._stop.is_set():
                raise StoppedError
        return found

    def _make(self, store: SessionStore) -> Evaluator:
        name, factory = self._spare.pop(0)
        session = store.session()
        evaluator = factory(session.task, session.options.judge)
        with self._lock:
            self._names[evaluator] = name
        # Checked after it is listed: a stop either shows here or finds the evaluator to close.
        if self._stop.is_set():
            raise StoppedError
        return evaluator

    def _welcome(
        self, store: SessionStore, evaluator: Evaluator, outcome: Future[tuple[Machine, TaskSpec]]
    ) -> None:
        self._is_growing = False
        try:
            machine, _ = outcome.result()
        except KcopilotError as error:
            self._lose(store, evaluator, error)
            return
        if self._found and describe_machine(machine) == describe_machine(self._found[0]):
            self._idle.append(evaluator)
        else:
            cause = f"Times from {machine.gpu.name} ({machine.toolchain}) do not compare with the session's."
            self._lose(
                store, evaluator, SiteLostError(cause, "Resume the session to be judged there instead.")
            )

    def _lose(self, store: SessionStore, evaluator: Evaluator, error: KcopilotError) -> None:
        name = self._retire(evaluator)
        if self._stop.is_set() or not (self._names or self._spare):
            raise error
        store.events.add("notice", f"Going on without {name}. {error.cause}")

    def _retire(self, evaluator: Evaluator) -> str | None:
        with self._lock:
            name = self._names.pop(evaluator, None)
        if name is not None:
            evaluator.close()
        return name


def describe_machine(machine: Machine) -> str:
    if machine.source == "measured":
        return f"Times are measured on {machine.gpu.name} ({machine.toolchain})."
    return (
        "No GPU: kernels are checked in Triton's interpreter at small sizes, and times are estimated for"
        f" {machine.gpu.name} ({machine.toolchain})."
    )
