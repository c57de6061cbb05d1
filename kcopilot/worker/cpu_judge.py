"""Judges without a GPU: the compiler builds the full-size launch, and the interpreter checks small sizes."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from . import small_sizes
from .bench import Bench
from .child import Child
from .describe import Outline
from .examination import Examination
from .judge import Case, Judge, await_start
from .nursery import Nursery
from .protocol import Json, Rejection
from .tasks import tensors_in


class CpuJudge(Judge):
    def __init__(self, full: Outline, options: Json, nursery: Nursery, scratch: Path) -> None:
        super().__init__(full, options, options["target"], nursery)
        small = small_sizes.main_sizes(full)
        self._bench: Bench | None = None
        self._further: list[Bench] = []
        if small_sizes.excess(small) <= small_sizes.AT_MOST:
            bench = Bench(small, options, self.gpu, None, nursery, scratch)
            shrunk = _shapes(small) != _shapes(full)
            # Batch statistics over a handful of values can make a deep network chaotic.
            if bench.calibration.well_conditioned or not shrunk:
                self._bench = bench
                self.spec["notes"] += bench.calibration.notes
                self.spec["checked_shapes"] = _shapes(small) if shrunk else None
                further = small_sizes.further_sizes(full, small)
                benches = [Bench(sketch, options, self.gpu, None, nursery, scratch) for sketch in further]
                self._further = [bench for bench in benches if bench.calibration.well_conditioned]
                self.spec["further_shapes"] = [_shapes(bench.sketch) for bench in self._further]
        if self._bench is None:
            self.spec["notes"].append(
                "No sizes were found that suit the interpreter, so nothing can be verified."
            )

    def examine(self, case: Case) -> bool:
        case.notify("build")
        build = self._build(case, self.full, "meta")
        if "needs_values" in build and self._bench is not None:
            build = self._build(case, self._bench.sketch, "cpu")
            case.report["warnings"].append(
                "It reads tensor values in Python, so it was built at small sizes only, with no estimate."
            )
        elif "needs_values" not in build:
            case.report["build"] = build | {"reference_calls": self.full.costs.calls}
        if build.get("cuda_launches"):
            raise Rejection(
                "unverified", f"It compiles for {self.gpu['name']}, but CUDA C++ cannot be run without a GPU."
            )
        if self._bench is None:
            raise Rejection(
                "unverified",
                "It builds, but the task is too large for the interpreter. Try --set NAME=VALUE.",
            )
        case.report["warnings"] += [
            f"It caught this error and went on: {error}" for error in build["swallowed"]
        ]

        case.notify("check")
        case.report["ran"] = True
        with self._examination(case, self._bench) as examination:
            contributes = examination.run_trials()
            examination.repeat()
            examination.check_after_many_calls()
        for bench in self._further:
            with self._examination(case, bench) as examination:
                examination.run_one_trial()
        # A kernel that only the interpreter accepts does not run on a GPU.
        return contributes and bool(build["launches"])

    def _enlist(self, case: Case, runner: Child) -> Child:
        """The runners of one candidate share one time limit."""
        runner.limit(self.timeout, left=case.runner.seconds_left if case.runner else None)
        return case.adopt(runner)

    def _build(self, case: Case, sketch: Outline, device: str) -> Json:
        task = dataclasses.asdict(sketch.task.spec)
        builder = self._enlist(case, Child(self.nursery))
        return builder.ask("build", source=case.source, task=task, gpu=self.gpu, device=device)

    @contextlib.contextmanager
    def _examination(self, case: Case, bench: Bench) -> Iterator[Examination]:
        runner = bench.start_runner()
        await_start(runner)
        examination = Examination(bench, self._enlist(case, runner))
        try:
            runner.ask("load", source=case.source)
            examination.construct()
            yield examination
        except Rejection as rejection:
            shrunk = _shapes(bench.sketch) != _shapes(self.full)
            raise (_at_other_sizes(rejection, bench.sketch) if shrunk else rejection) from None


def _at_other_sizes(rejection: Rejection, sketch: Outline) -> Rejection:
    if rejection.verdict not in ("wrong", "crashed", "build_error"):
        return rejection
    verdict = rejection.verdict
    message = f"{rejection.message} The inputs were shrunk to {', '.join(map(str, _shapes(sketch)))}."
    # Code that raises at the small sizes, having built at the full ones, may only be fixed to those.
    if verdict != "wrong" and rejection.log and "out of bounds" not in rejection.message:
        verdict, message = "unverified", f"{message} Take every size from the tensors."
    return Rejection(verdict, message, rejection.line, rejection.log)


def _shapes(sketch: Outline) -> list[list[int]]:
    return [list(tensor.shape) for tensor in tensors_in(sketch.inputs)]
