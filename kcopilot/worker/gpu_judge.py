"""Judges on a GPU: checks at full size, times against the baselines, and profiles."""

import contextlib
import dataclasses
from pathlib import Path

import torch

from .baseline import Baseline
from .bench import Bench
from .child import STARTUP_SECONDS, Child
from .clock import Clock
from .describe import Outline
from .examination import Examination
from .judge import Case, Judge, await_start
from .locking import gpu_lock
from .nursery import Nursery
from .nvml import Card
from .protocol import Json, Rejection, TaskError
from .race import QUICK, THOROUGH, Race

NSIGHT_SECONDS = 300.0
_NO_ROOM = (
    "The reference ran out of GPU memory beside the two copies of the inputs and outputs that a check needs."
)


class GpuJudge(Judge):
    def __init__(self, full: Outline, options: Json, nursery: Nursery, scratch: Path) -> None:
        self._card = Card()
        super().__init__(full, options, self._card.limits(), nursery)
        try:
            with gpu_lock(self._card.uuid, alone=False):
                self._bench = Bench(full, options, self.gpu, self._card, nursery, scratch)
        except torch.OutOfMemoryError:
            raise TaskError(
                _NO_ROOM, "Make the task smaller with --set NAME=VALUE, or free the GPU."
            ) from None
        self.spec["notes"] += self._bench.calibration.notes
        self._baselines: dict[str | None, Baseline] = {}
        self._spare, self._spare_started = self._bench.start_runner(), False
        self._baseline(uses_graphs=False)

    def examine(self, case: Case) -> bool:
        case.notify("build")
        self._await_spare()
        runner = case.adopt(self._spare)
        # The next candidate's runner starts up while this one compiles.
        self._spare, self._spare_started = self._bench.start_runner(), False
        examination = Examination(self._bench, runner)
        try:
            with gpu_lock(self._card.uuid, alone=False):
                clock = Clock(runner)
            runner.limit(self.timeout)
            # Importing can mean a minute of nvcc, during which others may use the GPU.
            runner.ask("load", source=case.source)
            with gpu_lock(self._card.uuid, alone=False):
                examination.construct()
                case.notify("check")
                case.report["ran"] = True
                contributes = examination.run_trials()
            case.notify("time")
            self._time(case, examination, clock)
        except torch.OutOfMemoryError:
            self._bench.free_cache()
            raise Rejection("out_of_memory", f"{_NO_ROOM} The candidate may be holding too much.") from None
        case.notify("profile")
        try:
            with gpu_lock(self._card.uuid, alone=True):
                case.report["kernels"] = runner.ask("profile")["kernels"]
        except Rejection as failure:
            case.report["warnings"].append(f"The profile failed: {failure.message}")
        return contributes

    def nsight(self, source: str, kernels: list[str]) -> Json:
        # A baseline that lived through Nsight Compute has been seen to time slow afterwards, which would
        # flatter candidates. A new one loads from torch.compile's cache.
        while self._baselines:
            self._baselines.popitem()[1].runner.close()
        tables = self._run_nsight(source, kernels)
        self._baseline(uses_graphs=False)
        return tables

    def _run_nsight(self, source: str, kernels: list[str]) -> Json:
        self._bench.free_cache()
        with contextlib.closing(Child(self.nursery)) as runner, gpu_lock(self._card.uuid, alone=True):
            runner.limit(NSIGHT_SECONDS)
            try:
                return runner.ask(
                    "nsight", source=source, task=dataclasses.asdict(self.full.task.spec), kernels=kernels
                )
            except Rejection as failure:
                return {"failure": failure.message}

    def _time(self, case: Case, examination: Examination, clock: Clock) -> None:
        self._await_spare()
        baseline = self._baseline(examination.uses_graphs)
        ready = baseline if baseline and baseline.ready(case.wait_for_compile) else None
        if ready:
            ready.runner.limit(STARTUP_SECONDS)
        # The judge, this runner, the spare and the baselines.
        own_processes = 3 + len(self._baselines)
        with gpu_lock(self._card.uuid, alone=True):
            race = Race(examination, ready)
            case.report["timing"] = race.run(THOROUGH if case.thorough else QUICK)
            case.report["warnings"] += sorted(self._card.disturbances(own_processes)) + race.warnings()
            clock.confirm(case.report["timing"]["candidate_ms"])
            examination.check_after_many_calls()
        if baseline is None:
            case.report["warnings"].append("There is no GPU memory left for the torch.compile baseline.")
        elif baseline.failure:
            case.report["warnings"].append(baseline.failure)

    def _baseline(self, uses_graphs: bool) -> Baseline | None:
        """A candidate that replays CUDA graphs is set against a torch.compile that does so too."""
        mode = "reduce-overhead" if uses_graphs else None
        if mode not in self._baselines and not self._bench.short_of_memory:
            self._baselines[mode] = Baseline(self._bench.start_runner, mode)
        return self._baselines.get(mode)

    def _await_spare(self) -> None:
        if not self._spare_started:
            await_start(self._spare)
            self._spare_started = True
