"""A lesson's state as the screen sees it. It changes at once, and is stored and judged on other threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from kcopilot.learn.lesson import Choice, Question
from kcopilot.learn.recorded import Recording, read_recording
from kcopilot.learn.study import Study, latest_checks, predictions
from kcopilot.store.progress import Check, Kernel, Progress
from kcopilot.tui.errors import describe_error

_SAVE_AFTER_SECONDS = 0.5


class Desk:
    def __init__(self, study: Study, changed: Callable[[], None], complain: Callable[[str], None]) -> None:
        self.lesson = study.lesson
        self.progress = Progress()
        self.checks: dict[Kernel, Check] = {}
        self.draft = self.lesson.starter
        self.recording: Recording | str = ""
        self.running: tuple[Kernel, str] | None = None
        """Which kernel is being checked, and the stage that it has reached."""
        self.failure: str | None = None
        """Why the last check gave no verdict."""
        self._study = study
        self._changed, self._complain = changed, complain
        self._writer = ThreadPoolExecutor(1, "lesson")  # One, so that writes keep their order.
        self._saved: str | None = self.draft
        self._save_timer: asyncio.TimerHandle | None = None
        self._queue: dict[Kernel, str] = {}
        self._judging: asyncio.Task[None] | None = None
        self._stopping = self._closed = False

    @property
    def predictions(self) -> list[Choice | None]:
        return predictions(self.lesson, self.progress)

    @property
    def passed(self) -> bool:
        return self.progress.passed_at is not None

    @property
    def solution_open(self) -> bool:
        return self.passed or self.progress.solution_seen

    @property
    def is_idle(self) -> bool:
        return self._judging is None or self._judging.done()

    @property
    def latest(self) -> Check | None:
        """The check of the draft as it stands, or else the learner's last."""
        own = [check for kernel, check in self.checks.items() if kernel != "solution"]
        return max(own, key=lambda check: (check.source == self.draft, check.created_at), default=None)

    async def load(self) -> None:
        self.progress = await asyncio.to_thread(self._study.progress)
        self.recording = await asyncio.to_thread(read_recording, self.lesson)
        self.checks = latest_checks(self.lesson, self.progress)
        self._saved = self.draft = self.lesson.starter if self.progress.draft is None else self.progress.draft

    def answer(self, question: Question, choice: Choice) -> None:
        self._update(answers=self.progress.answers | {question.ask: choice.answer})
        self._write(partial(self._study.answer, question, choice))

    def take_hint(self) -> None:
        self._update(hints=self.progress.hints + 1)
        self._write(partial(self._study.take_hints, self.progress.hints))

    def see_solution(self) -> None:
        self._update(solution_seen=True)
        self._write(self._study.see_solution)

    def revise(self, draft: str) -> None:
        self.draft = draft
        if self._save_timer is None:
            self._save_timer = asyncio.get_running_loop().call_later(_SAVE_AFTER_SECONDS, self._save)

    def check(self, kernel: Kernel) -> None:
        """Waits its turn. Asking again meanwhile replaces the request that waits."""
        sources = {"starter": self.lesson.starter, "yours": self.draft, "solution": self.lesson.solution}
        self._queue[kernel] = sources[kernel]
        if self.is_idle:
            self._judging = asyncio.create_task(self._judge_all())

    def check_once(self, kernel: Kernel) -> None:
        if kernel not in self.checks and not (self.running and self.running[0] == kernel):
            self.check(kernel)

    async def stop(self) -> None:
        """Gives up the check that is under way, and those that wait."""
        self._queue.clear()
        self._stopping = True
        await asyncio.to_thread(self._study.stop)

    async def close(self) -> None:
        """Returns when the draft is stored and the worker has gone."""
        if not self._closed:
            self._save()
            self._closed = True
            self._queue.clear()
            await asyncio.gather(
                asyncio.to_thread(self._study.close), asyncio.to_thread(self._writer.shutdown)
            )

    async def _judge_all(self) -> None:
        loop = asyncio.get_running_loop()

        def report(kernel: Kernel, stage: str) -> None:
            loop.call_soon_threadsafe(self._reach, kernel, stage)

        while self._queue:
            kernel = next(iter(self._queue))
            source = self._queue.pop(kernel)
            self.failure, self._stopping = None, False
            self._reach(kernel, "open")
            try:
                await asyncio.to_thread(self._study.check, source, kernel, partial(report, kernel))
                stored = await asyncio.to_thread(self._study.progress)
                self._update(passed_at=stored.passed_at)
                self.checks = latest_checks(self.lesson, stored)
            except Exception as error:
                self.failure = "You stopped the check." if self._stopping else describe_error(error)
            self._reach(kernel, None)

    def _reach(self, kernel: Kernel, stage: str | None) -> None:
        self.running = None if stage is None else (kernel, stage)
        if not self._closed:
            self._changed()

    def _update(self, **changes: Any) -> None:
        self.progress = self.progress.model_copy(update=changes)

    def _save(self) -> None:
        if self._save_timer:
            self._save_timer.cancel()
        self._save_timer = None
        if self.draft != self._saved:
            self._saved = self.draft
            self._write(partial(self._study.save_draft, self.draft))

    def _write(self, write: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                write()
            except Exception as error:
                self._saved = None  # The draft is tried again, at the latest on leaving.
                self._complain(f"Your progress was not saved. {describe_error(error)}")

        if not self._closed:
            self._writer.submit(attempt)
