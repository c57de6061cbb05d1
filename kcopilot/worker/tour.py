"""Takes one candidate, in one runner, through every workload.

One instance of its model sees all the shapes, as it will in use. That finds what it keeps from an earlier
shape, and costs no further process or CUDA context.
"""

import contextlib
import traceback
from collections.abc import Iterator
from typing import NamedTuple

from .bench import Bench
from .child import Child
from .examination import Examination
from .judge import Case
from .protocol import Json, Rejection
from .workloads import NEARBY, Workload


class Leg(NamedTuple):
    workload: Workload
    bench: Bench
    """Without a GPU, at smaller sizes than the workload's."""


def start_runner(legs: list[Leg]) -> Child:
    return legs[0].bench.start_runner([leg.bench for leg in legs[1:]])


class Tour:
    def __init__(self, case: Case, runner: Child, legs: list[Leg], timeout: float) -> None:
        """The runner was started for `legs`, of which the nearby shape is the last."""
        self._case, self._runner, self._legs, self._timeout = case, runner, legs, timeout
        self.examinations = [Examination(leg.bench, runner, case.errors) for leg in legs]
        self._current = 0

    @contextlib.contextmanager
    def at(self, index: int) -> Iterator[Examination]:
        workload, bench = self._legs[index]
        with self._case.blaming(workload):
            try:
                if index != self._current:
                    self._runner.limit(self._timeout)
                    self._runner.ask("switch", index=index)
                    self._current = index
                yield self.examinations[index]
            except Rejection as rejection:
                # Its frames hold the trial's tensors, and the next workload needs that memory.
                traceback.clear_frames(rejection.__traceback__)
                shrunk = bench.sketch.shapes != workload.sketch.shapes
                raise (_at_other_sizes(rejection, bench.sketch.shapes) if shrunk else rejection) from None

    def run_trials(self) -> None:
        """Gives each workload its verdict, and raises the first failure."""
        # As data, since an exception that is kept here and raised again is a reference cycle.
        failures: list[Json] = []
        right: list[str] = []
        for index, (workload, _) in enumerate(self._legs):
            # A wrong answer leaves the runner usable, and where else it is wrong is a clue. The nearby
            # shape is kept back until it is all that is left.
            if failures and (failures[-1]["verdict"] != "wrong" or workload.name == NEARBY):
                break
            try:
                with self.at(index) as examination:
                    own = examination.run_trials()
            except Rejection as rejection:
                failures.append(rejection.as_json())
                continue
            self._case.findings(workload)["verdict"] = "correct" if own else "no_kernel"
            right.append(workload.name)
        if failures and right:
            raise Rejection(**failures[0]).amended(f"It is right at {', '.join(right)}.")
        if failures:
            raise Rejection(**failures[0])


def _at_other_sizes(rejection: Rejection, shapes: list[list[int]]) -> Rejection:
    if rejection.verdict not in ("wrong", "crashed", "build_error"):
        return rejection
    shrunk = rejection.amended(f"The inputs were shrunk to {', '.join(map(str, shapes))}.")
    # Code that raises at the small sizes, having built at the full ones, may only be fixed to those.
    if rejection.verdict != "wrong" and rejection.log and not rejection.out_of_bounds:
        return shrunk.amended("Take every size from the tensors.", "unverified")
    return shrunk
