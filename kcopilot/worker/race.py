"""Times a candidate against the baselines in interleaved rounds."""

import functools
import math
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass

from .baseline import Baseline
from .child import forgery
from .examination import Examination, secret
from .intervals import Rounds
from .outputs import canonical
from .passes import run_pass
from .protocol import Json
from .tasks import reseed
from .trials import OWN

_HOST_MS_WORTH_A_WORD = 0.15
_SHORTEST_MS = 1e-6
# A kernel so slow that it overruns the budget this many times gets fewer rounds.
_OVERTIME, _FEWEST_WHEN_SLOW = 10, 5


@dataclass(frozen=True)
class Effort:
    fewest_rounds: int
    most_rounds: int
    seconds: float


QUICK, THOROUGH = Effort(12, 200, 0.35), Effort(30, 600, 1.5)


class Race:
    def __init__(self, examination: Examination, baseline: Baseline | None) -> None:
        self._examination, self._bench, self._baseline = examination, examination.bench, baseline
        self._laps: dict[str, list[Json]] = defaultdict(list)

    def run(self, effort: Effort, seed: int) -> Rounds:
        self._round()
        self._laps.clear()
        started = time.monotonic()
        for done in range(1, effort.most_rounds + 1):
            self._round()
            spent = (time.monotonic() - started) / effort.seconds
            if spent > 1 and done >= (_FEWEST_WHEN_SLOW if spent > _OVERTIME else effort.fewest_rounds):
                break
        names = ["candidate", "eager"] + ["compile"] * self._has_baseline()
        peak = int(max(self._all("candidate", "peak_bytes")))
        return Rounds({name: self._all(name, "ms") for name in names}, peak, seed)

    def warnings(self) -> list[str]:
        host, eager_host = min(self._all("candidate", "host_ms")), min(self._all("eager", "host_ms"))
        if host > max(statistics.median(self._all("candidate", "ms")), 2 * eager_host, _HOST_MS_WORTH_A_WORD):
            return [
                f"Launching it takes {host:.2g} ms on the CPU, against {eager_host:.2g} ms for eager. "
                "Where the CPU cannot run ahead of the GPU, that will be its time."
            ]
        return []

    def _all(self, runner: str, figure: str) -> list[float]:
        values = [lap.get(figure) for lap in self._laps[runner]]
        if not all(isinstance(value, int | float) and 0 <= value < math.inf for value in values):
            raise forgery()
        return [max(value or 0, _SHORTEST_MS) for value in values]

    def _has_baseline(self) -> bool:
        return self._baseline is not None and not self._baseline.failure

    def _round(self) -> None:
        seed = secret.getrandbits(31)
        order = ["candidate", "eager"] + ["compile"] * self._has_baseline()
        secret.shuffle(order)
        if self._bench.changes_inputs:
            # Its output may be the shared input itself, which the next turn would overwrite.
            order.sort(key="candidate".__eq__)
        for position, name in enumerate(order):
            if position == 0 or self._bench.changes_inputs:
                inputs = self._examination.publish(OWN, seed)
            if name == "eager":
                reseed(seed)
                reference = self._bench.reference
                eager = self._bench.stopwatch.time(
                    functools.partial(run_pass, reference.task, reference.model, inputs)
                )
                self._laps[name].append({"ms": eager.gpu_ms, "host_ms": eager.host_ms})
            elif name == "candidate":
                self._laps[name].append(self._examination.ask("time", seed=seed))
            elif self._baseline is not None:
                with self._baseline.guarded():
                    self._laps[name].append(self._baseline.runner.ask("time", seed=seed))
        self._examination.spot_check(self._laps["candidate"][-1], canonical(eager.result))
