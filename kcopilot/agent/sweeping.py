"""Climbs through a candidate's launch parameters, one trial at a time and with no model.

A sweep is a stored call whose recipe holds its trials, so it resumes where it stopped. Only its winner
becomes an attempt, which is then judged afresh like any other.
"""

from dataclasses import dataclass
from typing import Self

from kcopilot.agent.history import History
from kcopilot.analysis.fingerprint import fingerprint
from kcopilot.core.evaluation import Evaluation, Timing, Verdict
from kcopilot.core.record import Record
from kcopilot.core.session import Attempt, Call, Plan
from kcopilot.proposers.sweep import find_knobs, rewrite

MOST_TRIALS = {"measured": 12, "estimated": 4}
"""A cost model tells few settings apart, and the interpreter is slow."""
SWEPT_SKILLS = frozenset({"tune-block-size", "tune-warps", "autotune"})
"""Not worth a model's tokens on a kernel that has been swept."""


class Trial(Record):
    values: dict[str, int]
    """Those that differ from the candidate's own."""
    verdict: Verdict
    timing: Timing | None


class Trials(Record):
    machine: str
    trials: list[Trial] = []


@dataclass(frozen=True)
class Sweep:
    history: History
    base: Attempt
    call: Call | None
    """None before the first trial."""
    record: Trials

    @classmethod
    def of(cls, history: History, base: Attempt) -> Self:
        """On the session's present machine: what is fastest elsewhere says little."""
        machine = history.session.machine
        assert machine
        here = f"{machine.source}, {machine.gpu.name}, {machine.toolchain}"
        for call in history.sweeps.get(base.number, []):
            if call.recipe and call.recipe["machine"] == here:
                return cls(history, base, call, Trials(**call.recipe))
        return cls(history, base, None, Trials(machine=here))

    @property
    def is_over(self) -> bool:
        return self.call is not None and self.call.state != "open"

    @property
    def winner(self) -> Trial | None:
        """The last trial to have beaten, beyond noise, all before it."""
        winner, fastest = None, self.base.timing
        for trial in self.record.trials:
            if trial.verdict == Verdict.CORRECT and trial.timing and trial.timing.beats(fastest):
                winner, fastest = trial, trial.timing
        return winner

    def next_values(self) -> dict[str, int] | None:
        """A neighbour of the best so far: further the way that last paid, then the slowest kernel's."""
        assert self.base.timing and self.base.evaluation
        trials, winner = self.record.trials, self.winner
        has_hung = any(trial.verdict == Verdict.TIMEOUT for trial in trials)
        if has_hung or len(trials) >= MOST_TRIALS[self.base.timing.source]:
            return None
        best = winner.values if winner else {}
        profile = self.base.evaluation.profile
        times = {kernel.name: kernel.time_ms for kernel in profile.kernels} if profile else {}
        last_turned = next(reversed(best), None)
        knobs = sorted(
            find_knobs(self.base.source), key=lambda k: (k.name != last_turned, -times.get(k.kernel, 0.0))
        )
        for knob in knobs:
            for value in knob.around(best.get(knob.name, knob.value)):
                values = {name: other for name, other in best.items() if name != knob.name}
                values |= {knob.name: value} if value != knob.value else {}
                is_new = all(trial.values != values for trial in trials)
                if is_new and fingerprint(self.source(values)) not in self.history.tried:
                    return values
        return None

    def source(self, values: dict[str, int]) -> str:
        return rewrite(self.base.source, values)

    def including(self, values: dict[str, int], evaluation: Evaluation) -> Trials:
        trial = Trial(values=values, verdict=evaluation.verdict, timing=evaluation.timing)
        return self.record.model_copy(update={"trials": [*self.record.trials, trial]})

    def summary(self) -> str:
        count, winner = len(self.record.trials), self.winner
        tried = f"{count} other launch setting{'s' * (count != 1)}"
        if winner and winner.timing and self.base.timing:
            gain = winner.timing.speedup / self.base.timing.speedup
            return f"Of {tried}, the best was {describe(winner.values)}, at {gain:.2f}x."
        return f"Of {tried}, none was faster."


def describe(values: dict[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def is_left_to_sweeps(history: History, plan: Plan) -> bool:
    """Whether the parent's launch has been tuned without a model, by a sweep or by the built-in proposer."""
    parent = history.attempt(plan.parent)
    if parent is None or plan.proposer == "builtin" or not history.session.options.sweep:
        return False
    return parent.proposer == "builtin" or history.sweep_of(parent.number) is not None


def awaits_sweep(history: History, attempt: Attempt) -> bool:
    """The built-in proposer tunes its own kernels."""
    return (
        history.session.options.sweep
        and attempt.verdict == Verdict.CORRECT
        and attempt.timing is not None
        and attempt.proposer not in ("builtin", "sweep")
        and bool(find_knobs(attempt.source))
        and not Sweep.of(history, attempt).is_over
    )
