"""Times a candidate against the baselines in interleaved rounds."""

import functools
import math
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass

import torch

from .baseline import Baseline
from .child import forgery
from .examination import Examination, secret
from .outputs import canonical
from .protocol import Json
from .tasks import reseed
from .trials import OWN

_RESAMPLES = 2000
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

    def run(self, effort: Effort) -> Json:
        """The fields of `core.evaluation.Timing` that are measured."""
        self._round()
        self._laps.clear()
        started = time.monotonic()
        for done in range(1, effort.most_rounds + 1):
            self._round()
            spent = (time.monotonic() - started) / effort.seconds
            if spent > 1 and done >= (_FEWEST_WHEN_SLOW if spent > _OVERTIME else effort.fewest_rounds):
                break
        candidate, eager = self._all("candidate", "ms"), self._all("eager", "ms")
        return {
            "candidate_ms": statistics.median(candidate),
            "eager_ms": statistics.median(eager),
            "compile_ms": statistics.median(self._all("compile", "ms")) if self._has_baseline() else None,
            "speedup": statistics.median(eager) / statistics.median(candidate),
            "interval": speedup_interval(eager, candidate),
            "calls": len(candidate),
            "peak_memory_bytes": int(max(self._all("candidate", "peak_bytes"))),
        }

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
                eager = self._bench.stopwatch.time(functools.partial(self._bench.reference.model, *inputs))
                self._laps[name].append({"ms": eager.gpu_ms, "host_ms": eager.host_ms})
            elif name == "candidate":
                self._laps[name].append(self._examination.ask("time", seed=seed))
            elif self._baseline is not None:
                with self._baseline.guarded():
                    self._laps[name].append(self._baseline.runner.ask("time", seed=seed))
        self._examination.spot_check(self._laps["candidate"][-1], canonical(eager.result))


def speedup_interval(baseline: list[float], candidate: list[float]) -> tuple[float, float]:
    """A 95% bootstrap interval of the ratio of medians, resampling whole rounds."""
    times = torch.tensor([baseline, candidate], dtype=torch.float64)
    picks = torch.randint(
        len(candidate), (_RESAMPLES, len(candidate)), generator=torch.Generator().manual_seed(0)
    )
    ordered = times[:, picks].sort(dim=-1).values
    medians = ordered[..., (len(candidate) - 1) // 2] + ordered[..., len(candidate) // 2]
    low, high = (medians[0] / medians[1]).quantile(torch.tensor([0.025, 0.975], dtype=torch.float64)).tolist()
    return low, high
