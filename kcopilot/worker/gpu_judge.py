"""Judges on a GPU: checks at full size, times against the baselines, and profiles."""

import contextlib
import dataclasses
import gc
from pathlib import Path

import torch

from .baseline import Baseline
from .bench import Bench
from .child import STARTUP_SECONDS, Child
from .clock import Clock
from .intervals import timing_of
from .judge import Case, Judge, await_start
from .locking import gpu_lock
from .nursery import Nursery
from .nvml import Card
from .protocol import Json, Rejection, TaskError
from .race import QUICK, THOROUGH, Race
from .tour import Leg, Tour, start_runner
from .workloads import Workload

NSIGHT_SECONDS = 300.0
_NO_ROOM = (
    "The reference ran out of GPU memory beside the two copies of the inputs and outputs that a check needs."
)


class GpuJudge(Judge):
    def __init__(self, workloads: list[Workload], options: Json, nursery: Nursery, scratch: Path) -> None:
        self._card = Card()
        super().__init__(workloads, options, self._card.limits(), nursery)
        try:
            with gpu_lock(self._card.uuid, alone=False):
                self._legs = self._set_up(options, scratch)
        except torch.OutOfMemoryError:
            raise TaskError(
                _NO_ROOM, "Make the task smaller with --set NAME=VALUE, or free the GPU."
            ) from None
        self._bench = self._legs[0].bench
        self._timed = self._legs[: len(self.workloads)]
        for leg in self._timed:
            self.note(leg.bench.calibration.notes)
        self._baselines: dict[str | None, Baseline] = {}
        self._spare, self._spare_started = start_runner(self._legs), False
        self._baseline(uses_graphs=False)
        # What lives now lives for good, and a collection that skips it takes no time.
        gc.collect()
        gc.freeze()

    def evaluate(self, case: Case) -> Json:
        report = super().evaluate(case)
        # Python would get to a rejection's cycles only many candidates later, whatever tensors they hold.
        gc.collect()
        if self.full.gradients:
            self._bench.free_cache()  # A pass in higher precision may have taken all that was free.
        return report

    def examine(self, case: Case) -> bool:
        self._await_spare()
        runner = case.adopt(self._spare)
        # The next candidate's runner starts up while this one compiles.
        self._spare, self._spare_started = start_runner(self._legs), False
        tour = Tour(case, runner, self._legs, self.timeout)
        try:
            with gpu_lock(self._card.uuid, alone=False):
                clock = Clock(runner, self._bench.stopwatch)
            runner.limit(self.timeout)
            # Importing can mean a minute of nvcc, during which others may use the GPU.
            runner.ask("load", source=case.source)
            with gpu_lock(self._card.uuid, alone=False):
                tour.examinations[0].construct()
                case.notify("check")
                case.report["ran"] = True
                tour.run_trials()
            case.notify("time")
            self._time(case, tour, clock)
        except torch.OutOfMemoryError:
            self._bench.free_cache()
            raise Rejection("out_of_memory", f"{_NO_ROOM} The candidate may be holding too much.") from None
        return self.contributes(case)

    def nsight(self, source: str, kernels: list[str]) -> Json:
        self._bench.free_cache()
        task = dataclasses.asdict(self.full.task.spec)
        with contextlib.closing(Child(self.nursery)) as runner:
            runner.limit(NSIGHT_SECONDS)
            try:
                return runner.ask("nsight", source=source, task=task, kernels=kernels, uuid=self._card.uuid)
            except Rejection as failure:
                return {"failure": failure.message}

    def _set_up(self, options: Json, scratch: Path) -> list[Leg]:
        """The heaviest workload comes first, and the nearby shape last."""
        benches: dict[Workload, Bench] = {}
        everything = [*self.workloads, *filter(None, [self.nearby])]
        # The largest goes last, so that its need of memory is set against what the others leave.
        for workload in sorted(everything, key=lambda workload: workload.sketch.bytes_moved):
            sibling = next(iter(benches.values()), None)
            try:
                benches[workload] = Bench(
                    workload.sketch, options, self.gpu, self._card, self.nursery, scratch, sibling
                )
            except TaskError:
                if workload is not self.nearby:
                    raise
        self.settle_nearby(checked=self.nearby in benches)
        short_of_memory = any(bench.short_of_memory for bench in benches.values())
        for bench in benches.values():
            bench.short_of_memory = short_of_memory
        return [Leg(workload, benches[workload]) for workload in everything if workload in benches]

    def _time(self, case: Case, tour: Tour, clock: Clock) -> None:
        self._await_spare()
        baseline = self._baseline(any(examination.uses_graphs for examination in tour.examinations))
        ready = baseline if baseline and baseline.ready(case.wait_for_compile) else None
        if ready:
            ready.runner.limit(STARTUP_SECONDS)
        timed = []
        with gpu_lock(self._card.uuid, alone=True):
            for index, workload in enumerate(self.workloads):
                if ready:
                    ready.switch(index)
                with tour.at(index) as examination:
                    race = Race(examination, ready)
                    timed.append(rounds := race.run(THOROUGH if case.thorough else QUICK, seed=index))
                    case.findings(workload)["timing"] = timing_of([rounds], [1.0])
                    case.report["warnings"] += sorted(self._card.disturbances())
                    case.report["warnings"] += race.warnings()
                    clock.confirm(rounds.medians["candidate"], race.grace_ms("candidate"))
                    examination.check_after_many_calls()
            self._profile(case, tour)
        case.report["timing"] = timing_of(timed, [workload.weight for workload in self.workloads])
        if baseline is None:
            case.report["warnings"].append("There is no GPU memory left for the torch.compile baseline.")
        elif baseline.failure:
            case.report["warnings"].append(baseline.failure)

    def _profile(self, case: Case, tour: Tour) -> None:
        case.notify("profile")
        for index, workload in enumerate(self.workloads):
            findings, verdict = case.findings(workload), case.findings(workload)["verdict"]
            try:
                with tour.at(index) as examination:
                    findings["kernels"] = examination.runner.ask("profile")["kernels"]
            except Rejection as failure:
                findings["verdict"] = verdict
                case.report["warnings"].append(f"The profile failed: {failure.message}")
                return

    def _baseline(self, uses_graphs: bool) -> Baseline | None:
        """A candidate that replays CUDA graphs is set against a torch.compile that does so too."""
        mode = "reduce-overhead" if uses_graphs else None
        if mode not in self._baselines and not self._bench.short_of_memory:
            self._baselines[mode] = Baseline(lambda: start_runner(self._timed), mode)
        return self._baselines.get(mode)

    def _await_spare(self) -> None:
        if not self._spare_started:
            await_start(self._spare)
            self._spare_started = True
