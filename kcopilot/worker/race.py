"""Times a candidate against the baselines in interleaved rounds, and checks its clock against the judge's."""

import functools
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from .baseline import Baseline
from .child import Child, forgery
from .examination import Examination, secret
from .outputs import canonical
from .protocol import Json, Rejection
from .tasks import reseed
from .trials import OWN

_RESAMPLES = 2000
_IDLE_CALLS = 7
# Rounds end early only when a kernel is so slow that the fewest would take this many times the budget.
_OVERTIME, _FEWEST_WHEN_SLOW = 10, 5


@dataclass(frozen=True)
class Effort:
    fewest_rounds: int
    most_rounds: int
    seconds: float


QUICK, THOROUGH = Effort(12, 200, 0.35), Effort(30, 600, 1.5)


def idle_overhead_ms(runner: Child) -> float:
    """What a timed call costs on the judge's clock when it does nothing. Asked before the candidate is loaded."""
    walls = []
    for _ in range(_IDLE_CALLS):
        started = time.perf_counter()
        runner.ask("time", seed=0, idle=True)
        walls.append(1000 * (time.perf_counter() - started))
    return statistics.median(walls)


class Race:
    def __init__(self, examination: Examination, baseline: Baseline | None, idle_ms: float) -> None:
        self._examination, self._bench = examination, examination.bench
        self._baseline, self._idle_ms = baseline, idle_ms
        self._times: dict[str, list[float]] = defaultdict(list)
        self._unexplained: dict[str, list[float]] = defaultdict(list)
        self._peak_bytes = 0

    def run(self, effort: Effort) -> Json:
        self._round()
        self._times.clear()
        started = time.monotonic()
        for done in range(1, effort.most_rounds + 1):
            self._round()
            spent = (time.monotonic() - started) / effort.seconds
            if (done >= effort.fewest_rounds and spent > 1) or (
                done >= _FEWEST_WHEN_SLOW and spent > _OVERTIME
            ):
                break
        self._check_clock()
        candidate, eager = self._times["candidate"], self._times["eager"]
        compiled = self._times["compile"] if self._baseline and not self._baseline.failure else []
        return {
            "candidate_ms": statistics.median(candidate),
            "eager_ms": statistics.median(eager),
            "compile_ms": statistics.median(compiled) if compiled else None,
            "speedup": statistics.median(eager) / statistics.median(candidate),
            "interval": speedup_interval(eager, candidate),
            "calls": len(candidate),
            "peak_memory_bytes": self._peak_bytes,
        }

    def _round(self) -> None:
        seed = secret.getrandbits(31)
        order = ["candidate", "eager"] + ["compile"] * bool(self._baseline and not self._baseline.failure)
        secret.shuffle(order)
        results = {}
        for position, name in enumerate(order):
            if position == 0 or self._bench.changes_inputs:
                inputs = self._examination.publish(OWN, seed)
            results[name] = self._lap(name, functools.partial(getattr(self, f"_time_{name}"), seed, inputs))
        self._examination.spot_check(results["candidate"], results["eager"]["output"])

    def _lap(self, name: str, call: Callable[[], Json]) -> Json:
        started = time.perf_counter()
        result = call()
        wall = 1000 * (time.perf_counter() - started)
        if result:
            self._times[name].append(result["ms"])
            self._unexplained[name].append(wall - result["ms"])
        return result

    def _time_eager(self, seed: int, inputs: list[Any]) -> Json:
        reseed(seed)
        milliseconds, output = self._bench.stopwatch.time(lambda: self._bench.reference.model(*inputs))
        return {"ms": milliseconds, "output": canonical(output)}

    def _time_candidate(self, seed: int, inputs: list[Any]) -> Json:
        reply = self._examination.ask("time", seed=seed)
        if not (isinstance(reply["ms"], float) and 0 < reply["ms"] < float("inf")):
            raise forgery()
        self._peak_bytes = max(self._peak_bytes, int(reply["peak_bytes"]))
        return reply

    def _time_compile(self, seed: int, inputs: list[Any]) -> Json:
        assert self._baseline is not None
        with self._baseline.guarded():
            return self._baseline.runner.ask("time", seed=seed)
        return {}

    def _check_clock(self) -> None:
        """The judge saw each call from outside. A busy machine delays eager's calls too, and that is allowed for."""
        reported = statistics.median(self._times["candidate"])
        unexplained = statistics.quantiles(self._unexplained["candidate"], n=4)[0]
        allowed = 1.5 * self._idle_ms + 2 * max(
            0.0, statistics.median(self._unexplained["eager"]) - self._idle_ms
        )
        if unexplained > allowed + 0.1 * reported:
            raise Rejection(
                "invalid",
                f"Its runner reported {reported:.3g} ms a call, but by the judge's own clock a call took "
                f"{reported + unexplained - self._idle_ms:.3g} ms. Work is escaping the timer, or the timer was changed.",
            )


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
