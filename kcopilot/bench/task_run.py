"""One task: an ordinary session, then its winners timed afresh beside their baselines."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kcopilot.agent import Driver, History, LeaseHeldError, View, reopen_session, start_session
from kcopilot.analysis.diagnosis import diagnose
from kcopilot.analysis.roofline import roofline_ms
from kcopilot.bench.arms import Arm
from kcopilot.bench.bandwidth import CopyRates, bytes_to_move
from kcopilot.bench.pool import Card
from kcopilot.bench.results import Results, TaskResult, Winner, read_results, write_whole
from kcopilot.bench.room import HaltedError
from kcopilot.bench.suite import Problem
from kcopilot.core.errors import KcopilotError, SiteLostError, UserError
from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.task import Task
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import load_task
from kcopilot.proposers.protocol import ProposerError, RefusedError
from kcopilot.store.lease import Lease

_DEGENERATE = "The reference is degenerate"
_SENSITIVE = "The reference is so sensitive"
_AS_IT_IS = "\n\n\nclass ModelNew(Model):\n    pass\n"
# Other tasks are on the GPU, but the lock keeps them idle while this one is timed.
_NEIGHBOURS = "Another process was on the GPU"
_POLL_SECONDS = 0.1
_NO_SESSION = 0


@dataclass
class Job:
    """A task in one arm, and its folder in the run."""

    problem: Problem
    arm: Arm
    folder: Path
    conditions: dict[str, Any]

    def __post_init__(self) -> None:
        self.database = self.folder / "session.db" if self.arm.stock else self.arm.settings.db
        self._file = self.folder / "result.json"
        self.result = self.blank()
        self.reload()

    def blank(self) -> TaskResult:
        return TaskResult(task=self.problem.name, level=self.problem.level, arm=self.arm.name)

    def start_over(self) -> None:
        """Also with its memory, which the earlier session has taught."""
        for name in ("result.json", "best.py", "session.db", "session.db-wal", "session.db-shm"):
            (self.folder / name).unlink(missing_ok=True)
        self.result = self.blank()

    def reload(self) -> None:
        if self._file.exists():
            self.result = next(iter(read_results(self._file).tasks), self.result)

    def note(self, **changes: Any) -> None:
        self.result = self.result.model_copy(update=changes | {"ended_at": time.time()})

    def save(self, **changes: Any) -> None:
        self.note(**changes)
        write_whole(self._file, Results(conditions=self.conditions, tasks=[self.result]).model_dump_json())


def digest_of(task: Task) -> str:
    return hashlib.sha256(task.source.encode(errors="replace")).hexdigest()[:16]


def run_task(job: Job, card: Card, rates: CopyRates, shared: bool) -> None:
    """Takes the job up where it was left. Raises what should end the whole run, or move the job."""
    job.folder.mkdir(parents=True, exist_ok=True)
    try:
        # Another run in the same folder may have this task in hand, or have finished it.
        with Lease(job.folder / "task", _NO_SESSION):
            job.reload()
            if job.result.status != "finished":
                _TaskRun(job, card, rates, shared).run()
    except LeaseHeldError:
        job.note(reason="Another process is running it.")


class _TaskRun:
    def __init__(self, job: Job, card: Card, rates: CopyRates, shared: bool) -> None:
        self._job, self._card, self._rates, self._shared = job, card, rates, shared
        self._warnings: list[str] = []

    def run(self) -> None:
        job = self._job
        try:
            task = load_task(str(job.problem.path))
            session = self._session(task)
            self._search_and_score(task, session)
        except KcopilotError as error:
            if self._card.halt.is_set() or _is_not_the_tasks(error):
                raise
            job.save(status="failed", reason=str(error))

    def _session(self, task: Task) -> int:
        """The one that was begun, unless it was discarded because the task could not be opened."""
        job, stock = self._job, self._job.arm.stock
        if stock and not job.database.exists():
            write_whole(job.database, stock.content)
        session = job.result.session if job.result.digest == digest_of(task) else None
        if session is None or not self._resume(session):
            settings = job.arm.settings.model_copy(update={"db": job.database})
            session = start_session(settings, task, job.folder / "best.py")
        job.note(status="unfinished", kernel=None, library=None)
        job.save(
            digest=digest_of(task), database=str(job.database), session=session, site=self._card.site.name
        )
        return session

    def _resume(self, session: int) -> bool:
        """Even a finished one, so that on another kind of machine its attempts are judged again."""
        try:
            self._history(session)
        except UserError:
            return False
        return reopen_session(self._job.database, session)

    def _history(self, session: int) -> History:
        with View(self._job.database, session) as view:
            return view.history()

    def _search_and_score(self, task: Task, session: int) -> None:
        job, card = self._job, self._card
        with card.evaluator(task, job.arm.settings.judge_options()) as evaluator:
            with Driver(job.database, session, evaluator=lambda *_: evaluator) as driver:
                while driver.alive and not card.halt.is_set():
                    driver.wait(_POLL_SECONDS)
            try:
                history = self._history(session)
            except UserError as gone:
                # The session of a task that cannot be opened is discarded.
                job.note(session=None)
                raise driver.error or gone from None
            job.save(**_progress(history))
            if driver.error and _is_not_the_tasks(driver.error):
                raise driver.error
            if card.halt.is_set():
                raise HaltedError
            if history.session.status not in ("finished", "failed"):
                return
            figures = self._figures(history, evaluator) if history.session.spec else {}
        machine = history.session.machine
        if machine and figures.get("bytes_to_move"):
            figures["copy_gbs"] = self._rates.of(card, machine.gpu)
        job.save(status=history.session.status, warnings=list(dict.fromkeys(self._warnings)), **figures)

    def _figures(self, history: History, evaluator: Evaluator) -> dict[str, Any]:
        spec, machine, stock = history.session.spec, history.session.machine, self._job.arm.stock
        assert spec and machine
        measured = machine.source == "measured"
        kernel = self._winner(history, Verdict.CORRECT, evaluator)
        library = self._winner(history, Verdict.NO_KERNEL, evaluator)
        baselines: Winner | Timing | None = kernel or library
        if baselines is None and measured:
            baselines = self._time_again(history.session.task.source + _AS_IT_IS, evaluator).timing
        self._warnings += [note for note in spec.notes if note.startswith(_SENSITIVE)]
        best = history.attempt(kernel.attempt) if kernel else None
        diagnosis = diagnose(spec, machine.gpu, best.source, best.evaluation) if best else None
        trained_on = stock.trained_on if stock and history.session.options.use_memory else {}
        if self._job.arm.needs_training and machine.source not in trained_on:
            self._warnings.append(f"No trained gains are from {machine.source} times, so it ran untrained.")
        return {
            "kernel": kernel,
            "library": library,
            "eager_ms": baselines.eager_ms if baselines else None,
            "compile_ms": baselines.compile_ms if baselines else None,
            "roofline_ms": roofline_ms(spec, machine.gpu) or None,
            "bytes_to_move": (bytes_to_move(spec, machine.gpu) or None) if measured else None,
            "bottleneck": diagnosis.summary if diagnosis else None,
            "degenerate": any(note.startswith(_DEGENERATE) for note in spec.notes),
            "trained_on": history.session.task.name in trained_on.get(machine.source, ()),
        }

    def _winner(self, history: History, verdict: Verdict, evaluator: Evaluator) -> Winner | None:
        """The time that chose it is biased low, so a new one is reported. An estimate would not change."""
        for attempt in reversed(history.attempts):
            timing = attempt.timing
            if not (timing and attempt.promoted and attempt.verdict == verdict):
                continue
            if timing.source == "measured":
                again = self._time_again(attempt.source, evaluator)
                if again.verdict != verdict or (timing := again.timing) is None:
                    self._warnings.append(f"Attempt #{attempt.number} was {again.verdict} when run again.")
                    continue
            return Winner(attempt=attempt.number, **timing.model_dump(include=set(Winner.model_fields)))
        return None

    def _time_again(self, source: str, evaluator: Evaluator) -> Evaluation:
        evaluation = evaluator.remeasure(source, wait_for_compile=True)
        self._warnings += [w for w in evaluation.warnings if not (self._shared and w.startswith(_NEIGHBOURS))]
        return evaluation


def _is_not_the_tasks(error: BaseException) -> bool:
    """A lost site or a model that cannot be called says nothing about the task."""
    is_outage = isinstance(error, SiteLostError | ProposerError | LeaseHeldError)
    return is_outage and not isinstance(error, RefusedError)


def _progress(history: History) -> dict[str, Any]:
    machine, usage = history.session.machine, history.usage
    where = (
        {"source": machine.source, "gpu": machine.gpu.name, "toolchain": machine.toolchain} if machine else {}
    )
    return where | {
        "reason": history.session.reason,
        "evaluations": sum(attempt.evaluation is not None for attempt in history.attempts),
        "tokens": usage.prompt + usage.output,
        "cost_usd": history.cost_usd,
    }
