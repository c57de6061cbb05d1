"""Judges without a GPU: the compiler builds the full-size launch, and the interpreter checks small sizes."""

import dataclasses
from pathlib import Path

from .bench import INTERPRETER_LIMIT, Bench, interpreter_excess, interpreter_sizes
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
        self._small = interpreter_sizes(full)
        self._bench: Bench | None = None
        if interpreter_excess(self._small) <= INTERPRETER_LIMIT:
            bench = Bench(self._small, options, self.gpu, None, nursery, scratch)
            shrunk = _shapes(self._small) != _shapes(full)
            # Batch statistics over a handful of values can make a deep network chaotic.
            if bench.calibration.well_conditioned or not shrunk:
                self._bench = bench
                self.spec["notes"] += bench.calibration.notes
                self.spec["checked_shapes"] = _shapes(self._small) if shrunk else None
        if self._bench is None:
            self.spec["notes"].append(
                "No sizes were found that suit the interpreter, so nothing can be verified."
            )

    def examine(self, case: Case) -> bool:
        case.notify("build")
        build, seconds_left = self._build(case, self.full, "meta", self.timeout)
        if "needs_values" in build and self._bench is not None:
            build, seconds_left = self._build(case, self._small, "cpu", seconds_left)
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
        runner = case.adopt(self._bench.start_runner())
        await_start(runner)
        runner.limit(self.timeout, left=seconds_left)
        case.report["ran"] = True
        examination = Examination(self._bench, runner)
        try:
            runner.ask("load", source=case.source)
            examination.construct()
            contributes = examination.run_trials()
            examination.repeat()
            examination.check_after_many_calls()
        except Rejection as rejection:
            raise self._excused(rejection) from None
        # A kernel that only the interpreter accepts does not run on a GPU.
        return contributes and bool(build["launches"])

    def _build(self, case: Case, sketch: Outline, device: str, seconds: float) -> tuple[Json, float]:
        builder = case.adopt(Child(self.nursery))
        builder.limit(self.timeout, left=seconds)
        task = dataclasses.asdict(sketch.task.spec)
        return builder.ask(
            "build", source=case.source, task=task, gpu=self.gpu, device=device
        ), builder.seconds_left

    def _excused(self, rejection: Rejection) -> Rejection:
        """Code that raises at the small sizes, having built at the full ones, may only be fixed to those."""
        shapes = self.spec.get("checked_shapes")
        if shapes is None or rejection.verdict not in ("wrong", "crashed", "build_error"):
            return rejection
        sizes = f"It ran on inputs shrunk to {', '.join(map(str, shapes))}; take sizes from the tensors."
        raised = (
            rejection.verdict != "wrong" and bool(rejection.log) and "out of bounds" not in rejection.message
        )
        verdict = "unverified" if raised else rejection.verdict
        return Rejection(verdict, f"{rejection.message} {sizes}", rejection.line, rejection.log)


def _shapes(sketch: Outline) -> list[list[int]]:
    return [list(tensor.shape) for tensor in tensors_in(sketch.inputs)]
