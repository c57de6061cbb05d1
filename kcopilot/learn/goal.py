"""What a lesson asks of a kernel: the verdict `correct`, and bounds on figures of its evaluation.

Every figure here is given both by a GPU and, without one, by the compiler or the estimate.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from kcopilot.core.evaluation import Evaluation, Profile, Timing, Verdict


@dataclass(frozen=True)
class Figure:
    label: str
    read: Callable[[Timing, Profile], float | None]
    unit: str = ""
    timed: bool = False
    """Derived from the time, and so an estimate where that is one."""

    def of(self, evaluation: Evaluation) -> float | None:
        timing, profile = evaluation.timing, evaluation.profile
        return self.read(timing, profile) if timing and profile else None

    def written(self, evaluation: Evaluation) -> str | None:
        value = self.of(evaluation)
        if value is None or evaluation.timing is None:
            return None
        about = "~" if self.timed and evaluation.timing.source == "estimated" else ""
        places = 0 if value >= 20 or value == int(value) else 2 if self.unit == "x" else 1
        # Rounded down, so that 59.9 does not read as the 60 that it misses.
        shown = math.floor(round(value * 10**places, 6)) / 10**places
        return f"{about}{shown:,.{places}f}{self.unit}"


def _worst(
    name: str, choose: Callable[[Iterable[float]], float]
) -> Callable[[Timing, Profile], float | None]:
    """Among the candidate's own kernels: a library's are not the learner's to change."""

    def read(timing: Timing, profile: Profile) -> float | None:
        values = [getattr(kernel, name) for kernel in profile.kernels if kernel.own]
        return choose(values) if values and None not in values else None

    return read


FIGURES = {
    "bandwidth_pct": Figure("bandwidth", lambda _, profile: profile.bandwidth_pct, "%", timed=True),
    "compute_pct": Figure("compute", lambda _, profile: profile.compute_pct, "%", timed=True),
    "speedup": Figure("over eager", lambda timing, _: timing.speedup, "x", timed=True),
    "launches": Figure("launches", lambda _, profile: sum(k.launches for k in profile.kernels) or None),
    "registers": Figure("registers", _worst("registers", max)),
    "spill_bytes": Figure("spills", _worst("spill_bytes", max), " B"),
    "occupancy_pct": Figure("occupancy", _worst("occupancy_pct", min), "%"),
}


@dataclass(frozen=True)
class Bound:
    figure: str
    limit: float
    at_least: bool

    def __str__(self) -> str:
        label = FIGURES[self.figure].label
        return f"no {label}" if self.range == "none" else f"{label} {self.range}"

    @property
    def range(self) -> str:
        if self.limit == 0 and not self.at_least:
            return "none"
        figure = FIGURES[self.figure]
        of_peak = " of peak" if figure.timed and figure.unit == "%" else ""
        side = "at least" if self.at_least else "at most"
        return f"{side} {self.limit:g}{figure.unit}{of_peak}"

    def holds(self, evaluation: Evaluation) -> bool:
        """A figure that is unknown meets no bound."""
        value = FIGURES[self.figure].of(evaluation)
        return value is not None and (value >= self.limit if self.at_least else value <= self.limit)


@dataclass(frozen=True)
class Finding:
    wanted: str
    got: str | None
    met: bool


@dataclass(frozen=True)
class Goal:
    bounds: tuple[Bound, ...] = ()

    @classmethod
    def of(cls, at_least: Mapping[str, float], at_most: Mapping[str, float]) -> "Goal":
        sides = ((at_most, False), (at_least, True))
        return cls(tuple(Bound(name, limits[name], side) for limits, side in sides for name in limits))

    @property
    def conditions(self) -> list[str]:
        return ["correct", *map(str, self.bounds)]

    def assess(self, evaluation: Evaluation) -> list[Finding]:
        verdict = Finding("correct", evaluation.verdict.value, evaluation.verdict is Verdict.CORRECT)
        return [
            verdict,
            *(
                Finding(str(b), FIGURES[b.figure].written(evaluation), b.holds(evaluation))
                for b in self.bounds
            ),
        ]

    def met_by(self, evaluation: Evaluation) -> bool:
        return all(finding.met for finding in self.assess(evaluation))
