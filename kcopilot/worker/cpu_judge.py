"""Judges without a GPU: the compiler builds the full-size launch, and the interpreter checks small sizes."""

import dataclasses
from pathlib import Path

from . import small_sizes
from .bench import Bench
from .child import Child
from .describe import Outline
from .judge import Case, Judge, await_start
from .nursery import Nursery
from .protocol import Json, Rejection, TaskError
from .tour import Leg, Tour, start_runner
from .workloads import Workload


class CpuJudge(Judge):
    def __init__(self, workloads: list[Workload], options: Json, nursery: Nursery, scratch: Path) -> None:
        super().__init__(workloads, options, options["target"], nursery)
        self._options, self._scratch = options, scratch
        self._legs = self._small_legs()
        self._further: list[Leg] = []
        if not self._legs:
            self.nearby = None
            self.note(["No sizes were found that suit the interpreter, so nothing can be verified."])
            return
        for workload, bench in self._legs:
            self.note(bench.calibration.notes)
            shrunk = bench.sketch.shapes if bench.sketch.shapes != workload.sketch.shapes else None
            self.spec.setdefault("checked_shapes", shrunk)
            for entry in self.spec.get("workloads", []):
                if entry["name"] == workload.name:
                    entry["checked_shapes"] = shrunk
        benches = map(self._bench, small_sizes.further_sizes(self.full, self._legs[0].bench.sketch))
        self._further = [Leg(self.workloads[0], b) for b in benches if b.calibration.well_conditioned]
        self.spec["further_shapes"] = [leg.bench.sketch.shapes for leg in self._further]
        try:
            nearby = self.nearby and self._beside(self._legs, self.nearby)
        except TaskError:
            nearby = None
        self._legs += [nearby] if nearby else []
        self.settle_nearby(checked=nearby is not None)

    def examine(self, case: Case) -> bool:
        builds = [self._build_workload(case, index) for index in range(len(self.workloads))]
        if any(build.get("cuda_launches") for build in builds):
            raise Rejection(
                "unverified", f"It compiles for {self.gpu['name']}, but CUDA C++ cannot be run without a GPU."
            )
        if not self._legs:
            raise Rejection(
                "unverified",
                "It builds, but the task is too large for the interpreter. Try --set NAME=VALUE.",
            )
        case.report["warnings"] += [
            f"It caught this error and went on: {error}" for build in builds for error in build["swallowed"]
        ]

        case.notify("check")
        case.report["ran"] = True
        tour = self._tour(case, self._legs)
        tour.run_trials()
        with tour.at(0) as examination:
            examination.repeat()
            examination.check_after_many_calls()
        for leg in self._further:
            with self._tour(case, [leg]).at(0) as examination:
                examination.run_one_trial()
        # A kernel that only the interpreter accepts does not run on a GPU.
        for workload, build in zip(self.workloads, builds, strict=True):
            if not build["launches"]:
                case.findings(workload)["verdict"] = "no_kernel"
        return self.contributes(case)

    def _bench(self, sketch: Outline, sibling: Bench | None = None) -> Bench:
        return Bench(sketch, self._options, self.gpu, None, self.nursery, self._scratch, sibling)

    def _small_legs(self) -> list[Leg]:
        """Every workload at sizes that suit the interpreter, or none."""
        small = small_sizes.main_sizes(self.full)
        if small_sizes.excess(small) > small_sizes.AT_MOST:
            return []
        legs = [Leg(self.workloads[0], self._bench(small))]
        # Batch statistics over a handful of values can make a deep network chaotic.
        if not legs[0].bench.calibration.well_conditioned and small.shapes != self.full.shapes:
            return []
        for workload in self.workloads[1:]:
            if (leg := self._beside(legs, workload)) is None:
                return []
            legs.append(leg)
        return legs

    def _beside(self, legs: list[Leg], workload: Workload) -> Leg | None:
        first, bench = legs[0]
        sketch = small_sizes.workload_sizes(workload, first, bench.sketch, [leg.bench.sketch for leg in legs])
        return Leg(workload, self._bench(sketch, bench)) if sketch else None

    def _enlist(self, case: Case, runner: Child) -> Child:
        """The runners of one candidate share one time limit."""
        runner.limit(self.timeout, left=case.runner.seconds_left if case.runner else None)
        return case.adopt(runner)

    def _build_workload(self, case: Case, index: int) -> Json:
        workload = self.workloads[index]
        with case.blaming(workload):
            build = self._build(case, workload.sketch, "meta")
            if "needs_values" not in build:
                case.findings(workload)["build"] = build | {"reference_calls": workload.sketch.costs.calls}
            elif self._legs:
                build = self._build(case, self._legs[index].bench.sketch, "cpu")
                case.report["warnings"].append(
                    "It reads tensor values in Python, so it was built at small sizes only, with no estimate."
                )
        return build

    def _build(self, case: Case, sketch: Outline, device: str) -> Json:
        task = dataclasses.asdict(sketch.task.spec)
        builder = self._enlist(case, Child(self.nursery))
        return builder.ask("build", source=case.source, task=task, gpu=self.gpu, device=device)

    def _tour(self, case: Case, legs: list[Leg]) -> Tour:
        runner = start_runner(legs)
        await_start(runner)
        tour = Tour(case, self._enlist(case, runner), legs, self.timeout)
        with tour.at(0) as examination:
            runner.ask("load", source=case.source)
            examination.construct()
        return tour
