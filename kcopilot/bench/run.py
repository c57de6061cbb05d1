"""A run: its folder, the jobs that are left, and the reports that it leaves behind."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kcopilot.bench.arms import DEFAULT, Arm, ablation, make_stock
from kcopilot.bench.bandwidth import CopyRates
from kcopilot.bench.plot import plot
from kcopilot.bench.pool import Card, Pool
from kcopilot.bench.results import FILE_NAME, Results, TaskResult, difference, read_results, write_whole
from kcopilot.bench.scores import as_json
from kcopilot.bench.suite import Problem
from kcopilot.bench.tables import report
from kcopilot.bench.task_run import Job, digest_of, run_task
from kcopilot.core.errors import UserError
from kcopilot.core.settings import Settings
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.tasks import load_task
from kcopilot.memory.catalogue import digest
from kcopilot.memory.sharing import MAX_IMPORT_BYTES
from kcopilot.proposers.roster import choose_proposer

_OF_ANY_RUN = {"language", "steps", "max_minutes", "width", "memory", "auto_approve", "ncu"}
_OF_JUDGING = {"precision", "backward", "target", "sizes", "atol", "rtol"}
_OF_A_MODEL = {"budget", "seed", "sweep", "frugal"}
_OF_CLAUDE = {"model", "role_models", "effort", "max_cost"}
_ANOTHER = "Name another folder with --out."


class Run:
    def __init__(
        self,
        suite: Path,
        problems: list[Problem],
        settings: Settings,
        folder: Path | None,
        *,
        ablate: bool = False,
        learn: bool = False,
        exported: Path | None = None,
    ) -> None:
        """Without a `folder`, one beside the database is named after the `suite` and the conditions."""
        if learn and (ablate or exported):
            raise UserError(
                "--learn uses your own memory.", "Leave out --ablate and --memory-from, or --learn."
            )
        self.proposer = choose_proposer(settings)
        self.conditions = _conditions(settings, self.proposer["proposer"], learn, exported)
        if ablate:
            self.arms = ablation(settings, self.proposer["proposer"] != "builtin", exported)
        else:
            self.arms = [
                Arm(DEFAULT, settings, None if learn else make_stock(trained=True, exported=exported))
            ]
        name = digest(os.path.realpath(suite), self.conditions, length=8)
        self.folder = (
            absolute(folder) if folder else settings.db.with_name(f"{settings.db.stem}-bench") / name
        )
        # Task by task, so that a run that is cut short has the same tasks in every arm.
        self.jobs = [
            Job(problem, arm, self.folder / arm.name / problem.name, self.conditions)
            for problem in problems
            for arm in self.arms
        ]
        self._claim_folder()
        for job in self.jobs:
            _forget_if_changed(job)

    @property
    def left(self) -> list[Job]:
        """A task that failed is tried again, as its cause may have been mended."""
        return [job for job in self.jobs if job.result.status != "finished"]

    def work(
        self,
        pool: Pool[Job],
        deadline: float | None,
        on_start: Callable[[Job], None],
        on_end: Callable[[Job, bool], None],
    ) -> None:
        known = [job.result for job in self.jobs]
        rates = CopyRates({(r.site, r.gpu): r.copy_gbs for r in known if r.site and r.gpu and r.copy_gbs})

        def work(job: Job, card: Card) -> None:
            on_start(job)
            ended = False
            try:
                run_task(job, card, rates, pool.at_once > 1)
                ended = True
            finally:
                on_end(job, ended)

        pool.run(self.left, work, deadline)

    def results(self) -> Results:
        tasks: list[TaskResult] = [job.result for arm in self.arms for job in self.jobs if job.arm is arm]
        return Results(conditions=self.conditions, tasks=tasks)

    def _claim_folder(self) -> None:
        if (self.folder / FILE_NAME).exists():
            if differs := difference(read_results(self.folder).conditions, self.conditions):
                raise UserError(f"{self.folder} holds a run with other settings: {differs}.", _ANOTHER)
        else:
            write_reports(self.results(), self.folder)


def absolute(path: Path) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def write_reports(results: Results, folder: Path) -> None:
    """Only in a folder that has results already, or none of these files."""
    files = {
        FILE_NAME: json.dumps(as_json(results), indent=1, allow_nan=False) + "\n",
        "results.md": report(results),
        "results.svg": plot(results),
    }
    if any(os.path.lexists(folder / name) for name in files):
        try:
            read_results(folder)
        except UserError:
            raise UserError(f"{folder} has files named results that are not a run's.", _ANOTHER) from None
    for name, content in files.items():
        write_whole(folder / name, content)


def _conditions(settings: Settings, proposer: str, learn: bool, exported: Path | None) -> dict[str, Any]:
    names = _OF_ANY_RUN | _OF_JUDGING
    names |= (set() if proposer == "builtin" else _OF_A_MODEL) | (
        _OF_CLAUDE if proposer == "claude" else set()
    )
    memory_from = (
        digest(read_text(exported, "memory file", MAX_IMPORT_BYTES), length=16) if exported else None
    )
    own = {"proposer": proposer, "learn": learn, "memory_from": memory_from}
    return own | settings.model_dump(mode="json", include=names)


def _forget_if_changed(job: Job) -> None:
    """The result of a task whose file has changed is not that task's."""
    if job.result.status == "finished":
        try:
            changed = digest_of(load_task(str(job.problem.path))) != job.result.digest
        except UserError:
            changed = True
        if changed:
            job.start_over()
