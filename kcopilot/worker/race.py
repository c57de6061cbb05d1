"""Times a candidate against the baselines in interleaved rounds."""

import functools
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .baseline import Baseline
from .child import forgery
from .examination import Examination, secret
from .head_start import RECENT_CALLS, grace_ms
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
# Beside a call too long for two to fit, a slow launch is lost in the noise.
_LOOP_MS, _LOOP_CALLS = 60.0, 5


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
        self._in_a_loop: dict[str, float] = {}
        """The milliseconds that launching takes each contender when it is called back to back."""

    def run(self, effort: Effort, seed: int) -> Rounds:
        self._warm_up()
        started = time.monotonic()
        for done in range(1, effort.most_rounds + 1):
            self._round()
            spent = (time.monotonic() - started) / effort.seconds
            if spent > 1 and done >= (_FEWEST_WHEN_SLOW if spent > _OVERTIME else effort.fewest_rounds):
                break
        # The first round was the warm-up.
        peak = int(max(self._all("candidate", "peak_bytes")[1:]))
        return Rounds({name: self._all(name, "ms")[1:] for name in self._names()}, peak, seed)

    def grace_ms(self, name: str) -> float:
        if name not in self._in_a_loop:
            return 0.0
        launches = _figures(self._laps[name][-RECENT_CALLS:], "host_ms")
        return grace_ms(launches, self._in_a_loop[name], self._bench.sketch.task.spec.backward)

    def warnings(self) -> list[str]:
        host, eager_host = (
            min(self._in_a_loop.get(name, math.inf), *self._all(name, "host_ms"))
            for name in ("candidate", "eager")
        )
        if host > max(statistics.median(self._all("candidate", "ms")), 2 * eager_host, _HOST_MS_WORTH_A_WORD):
            return [
                f"Launching it takes {host:.2g} ms on the CPU, against {eager_host:.2g} ms for eager. "
                "Where the CPU cannot run ahead of the GPU, that will be its time."
            ]
        return []

    def _all(self, runner: str, figure: str) -> list[float]:
        return _figures(self._laps[runner], figure)

    def _names(self) -> list[str]:
        return ["candidate", "eager"] + ["compile"] * bool(self._baseline and not self._baseline.failure)

    def _warm_up(self) -> None:
        inputs = self._round()
        for name in self._names():
            self._loop(name, inputs)

    def _loop(self, name: str, inputs: list[Any]) -> None:
        """Its results are not used, and the next round has fresh inputs."""
        calls = min(int(_LOOP_MS / self._all(name, "ms")[0]), _LOOP_CALLS)
        if calls < 2:
            return
        replies = []
        if name == "eager":
            replies.append(self._bench.stopwatch.burst(self._eager(inputs), calls))
        elif name == "candidate":
            replies.append(self._examination.runner.ask("burst", calls=calls))
        elif self._baseline is not None:
            with self._baseline.guarded():
                replies.append(self._baseline.runner.ask("burst", calls=calls))
        for host_ms in _figures(replies, "host_ms"):
            self._in_a_loop[name] = host_ms

    def _eager(self, inputs: list[Any]) -> Callable[[], Any]:
        reference = self._bench.reference
        return functools.partial(run_pass, reference.task, reference.model, inputs)

    def _round(self) -> list[Any]:
        """Returns the judge's copy of the inputs."""
        seed = secret.getrandbits(31)
        order = self._names()
        secret.shuffle(order)
        if self._bench.changes_inputs:
            # Its output may be the shared input itself, which the next turn would overwrite.
            order.sort(key="candidate".__eq__)
        for position, name in enumerate(order):
            if position == 0 or self._bench.changes_inputs:
                inputs = self._examination.publish(OWN, seed)
            grace = self.grace_ms(name)
            if name == "eager":
                reseed(seed)
                eager = self._bench.stopwatch.time(self._eager(inputs), grace)
                self._laps[name].append({"ms": eager.gpu_ms, "host_ms": eager.host_ms})
            elif name == "candidate":
                self._laps[name].append(self._examination.ask("time", seed=seed, grace_ms=grace))
            elif self._baseline is not None:
                with self._baseline.guarded():
                    self._laps[name].append(self._baseline.runner.ask("time", seed=seed, grace_ms=grace))
        self._examination.spot_check(self._laps["candidate"][-1], canonical(eager.result))
        return inputs


def _figures(laps: list[Json], figure: str) -> list[float]:
    values = [lap.get(figure) for lap in laps]
    if not all(isinstance(value, int | float) and 0 <= value < math.inf for value in values):
        raise forgery()
    return [max(value or 0, _SHORTEST_MS) for value in values]
