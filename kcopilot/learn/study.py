"""One learner at one lesson: predictions, hints, the draft and its checks, each kept as it happens."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from kcopilot.core.errors import UserError, WorkerError
from kcopilot.core.evaluation import Evaluation
from kcopilot.core.settings import Settings
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator, OnStage
from kcopilot.evaluation.sites import find_sites
from kcopilot.learn.lesson import MAX_BYTES, Choice, Lesson, Question
from kcopilot.store.database import open_database
from kcopilot.store.progress import Check, Kernel, Progress, ProgressStore

Status = Literal["new", "started", "passed"]
OpenEvaluator = Callable[[Lesson, Settings], Evaluator]


def evaluator_for(lesson: Lesson, settings: Settings) -> Evaluator:
    """The learner's own precision, sizes and target do not apply: a goal is set for the task as written."""
    options = JudgeOptions(timeout=settings.timeout)
    return Evaluator(lesson.task, options, find_sites(settings.site_options())[0])


def all_progress(database: Path) -> dict[str, Progress]:
    with _store(database) as store:
        return store.all()


def status_of(progress: Progress | None) -> Status:
    return "new" if progress is None else "started" if progress.passed_at is None else "passed"


def statuses(database: Path) -> dict[str, Status]:
    """Of the lessons that have been begun, by id."""
    return {name: status_of(progress) for name, progress in all_progress(database).items()}


def predictions(lesson: Lesson, progress: Progress) -> list[Choice | None]:
    """For each question. They are kept by their words, so an edited question is asked afresh."""
    return [
        next(
            (choice for choice in question.choices if choice.answer == progress.answers.get(question.ask)),
            None,
        )
        for question in lesson.questions
    ]


def latest_checks(lesson: Lesson, progress: Progress) -> dict[Kernel, Check]:
    """Those of the lesson as it is now, from the machine of the newest: times from two never mix."""
    shipped = {"starter": lesson.starter, "solution": lesson.solution}
    current = {
        kernel: check
        for kernel, check in progress.checks.items()
        if check.fingerprint == lesson.fingerprint(shipped.get(kernel, check.source))
    }
    newest = max(current.values(), key=lambda check: check.created_at, default=None)
    return {kernel: check for kernel, check in current.items() if newest and check.machine == newest.machine}


class Study:
    """Any thread may call any method, but one at a time may call `check`."""

    def __init__(self, settings: Settings, lesson: Lesson, evaluator: OpenEvaluator = evaluator_for) -> None:
        self.lesson = lesson
        self._settings = settings
        self._open_evaluator = evaluator
        self._evaluator: Evaluator | None = None
        self._closed = False
        self._lock = threading.Lock()

    def progress(self) -> Progress:
        return all_progress(self._settings.db).get(self.lesson.id) or Progress()

    def answer(self, question: Question, choice: Choice) -> None:
        with _store(self._settings.db) as store:
            store.answer(self.lesson.id, question.ask, choice.answer)

    def take_hints(self, count: int) -> None:
        with _store(self._settings.db) as store:
            store.take_hints(self.lesson.id, count)

    def see_solution(self) -> None:
        with _store(self._settings.db) as store:
            store.see_solution(self.lesson.id)

    def save_draft(self, source: str) -> None:
        """An untouched starter is no draft, so that it follows the teacher's changes."""
        with _store(self._settings.db) as store:
            store.save_draft(self.lesson.id, None if source == self.lesson.starter else source)

    def check(self, source: str, kernel: Kernel = "yours", on_stage: OnStage = None) -> Evaluation:
        """Only the learner's own kernel passes the lesson, and once passed it stays so."""
        if len(source) > MAX_BYTES:
            raise UserError(f"The kernel is over the limit of {MAX_BYTES // 1024} KiB.", "Shorten it.")
        evaluator = self._started_evaluator()
        machine, _ = evaluator.open()
        evaluation = evaluator.evaluate(source, on_stage=on_stage)
        check = Check(
            source=source, fingerprint=self.lesson.fingerprint(source), machine=machine, evaluation=evaluation
        )
        passed = kernel == "yours" and self.lesson.goal.met_by(evaluation)
        if kernel == "yours" and source == self.lesson.starter:
            kernel = "starter"
        with _store(self._settings.db) as store:
            store.add_check(self.lesson.id, kernel, check, passed=passed)
        return evaluation

    def stop(self) -> None:
        """Ends the worker. A check that is under way raises WorkerError, and the next starts another."""
        with self._lock:
            evaluator, self._evaluator = self._evaluator, None
        if evaluator:
            evaluator.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.stop()

    def _started_evaluator(self) -> Evaluator:
        # Made outside the lock, since finding a remote machine can take a while.
        evaluator = self._evaluator or self._open_evaluator(self.lesson, self._settings)
        with self._lock:
            if self._closed:
                raise WorkerError("The worker was stopped.")
            self._evaluator = evaluator
        return evaluator


@contextmanager
def _store(database: Path) -> Iterator[ProgressStore]:
    with closing(open_database(database)) as db:
        yield ProgressStore(db)
