"""A run's progress on stderr: a line for each task that ends, above a bar when that is a terminal."""

import threading
from typing import Self

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Column

from kcopilot.bench.run import Run
from kcopilot.bench.scores import score
from kcopilot.bench.tables import outcome
from kcopilot.bench.task_run import Job
from kcopilot.cli.shared import plain, stderr
from kcopilot.memory.catalogue import one_line

_PACE_SECONDS = 3600
"""Tasks end minutes apart, so the time left is judged from a long stretch."""


class BenchProgress:
    def __init__(self, run: Run, at_once: int) -> None:
        self._run, self._at_once = run, at_once
        self._lock = threading.Lock()
        self._running: list[str] = []
        self._done = len(run.jobs) - len(run.left)
        running = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        self._bar = Progress(
            *(BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn(), running),
            console=stderr,
            transient=True,
            expand=True,
            disable=not stderr.is_terminal,
            speed_estimate_period=_PACE_SECONDS,
        )
        self._line = self._bar.add_task("", total=len(run.jobs), completed=self._done)

    def __enter__(self) -> Self:
        run, left = self._run, len(self._run.left)
        model = run.proposer["model"]
        bound = f" They may cost up to ${left * model.max_cost:,.2f}." if model and model.max_cost else ""
        self.say(run.proposer["why"])
        self.say(f"{left} of {len(run.jobs)} sessions to run, up to {self._at_once} at once.{bound}")
        if stderr.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if stderr.is_terminal:
            self._bar.stop()

    def say(self, text: str) -> None:
        stderr.print(plain(text))

    def start(self, job: Job) -> None:
        with self._lock:
            self._running.append(job.problem.name)
            self._refresh()

    def end(self, job: Job, ended: bool) -> None:
        """Not `ended` when it was cut short, or is to go on at another site."""
        with self._lock:
            self._running.remove(job.problem.name)
            if ended:
                self._done += 1
                self.say(f"[{self._done}/{len(self._run.jobs)}] {self._describe(job)}")
            self._refresh()

    def _describe(self, job: Job) -> str:
        result = job.result
        arm = f" ({result.arm})" if len(self._run.arms) > 1 else ""
        if result.status != "finished":
            detail = f"{result.status}. {one_line(result.reason or '', 200)}"
        elif outcome(result) == "win":
            detail = f"{score(result).over_eager:.2f}x eager, {result.source}"
        else:
            detail = outcome(result)
        return f"{result.task}{arm}: {detail}"

    def _refresh(self) -> None:
        names = ", ".join(name.rpartition("/")[2] for name in self._running)
        self._bar.update(self._line, completed=self._done, description=names)
