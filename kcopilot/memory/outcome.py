"""What one step came to, in the terms that memory learns in."""

from dataclasses import dataclass

from kcopilot.core.evaluation import Timing
from kcopilot.core.memory import Scope, Step
from kcopilot.memory.catalogue import one_line
from kcopilot.memory.gains import FORESEEN_WITHIN

_ACCURACY_BONUS = 0.1
_NO_GAIN_PENALTY = 0.5


@dataclass(frozen=True)
class Outcome:
    step: Step
    gain: float | None
    """Over the parent, or over eager for a first kernel. None when it failed; exactly 1 within noise."""

    @classmethod
    def of(cls, step: Step) -> "Outcome | None":
        """None when the step says nothing about its skill: it never ran, or its times do not compare."""
        evaluation, after = step.evaluation, step.evaluation.timing
        if not evaluation.verdict.matches_reference:
            return None if evaluation.verdict == "unverified" else cls(step, None)
        before = step.parent_evaluation.timing if step.parent_evaluation else None
        if after is None or after.source != step.situation.machine.source:
            return None
        if before and _conditions(before) != _conditions(after):
            return None
        reference = before or after.model_copy(update={"speedup": 1.0, "interval": None})
        differs = after.beats(reference) or reference.beats(after)
        return cls(step, after.speedup / reference.speedup if differs else 1.0)

    @property
    def won(self) -> bool:
        return self.gain is not None and self.gain > 1

    @property
    def repaired(self) -> bool:
        return self.step.repaired is not None and self.gain is not None

    @property
    def foreseen(self) -> bool:
        predicted = self.step.predicted_gain
        return bool(self.gain and predicted and abs(self.gain / predicted - 1) <= FORESEEN_WITHIN)

    @property
    def reward(self) -> float:
        """The share of time saved, with a bonus for a good prediction and a penalty for no gain."""
        saved = max(1 - 1 / self.gain, -1) if self.gain else 0.0
        return saved + _ACCURACY_BONUS * self.foreseen - _NO_GAIN_PENALTY * (not self.won)

    @property
    def citation(self) -> str:
        result = f"{self.gain:.2f}x, {self.step.situation.machine.source}" if self.gain else None
        return cite(self.step, result or self.step.evaluation.verdict)


def cite(step: Step, result: str) -> str:
    """A line of an entry's evidence."""
    situation = step.situation
    return f"session {situation.session} #{step.attempt} ({one_line(situation.task.name, 40)}): {result}"


def scope_of(step: Step) -> Scope:
    machine = step.situation.machine
    return Scope(language=step.situation.language, gpu=machine.gpu.name, toolchain=machine.toolchain)


def _conditions(timing: Timing) -> tuple[str, str, str]:
    return timing.source, timing.gpu, timing.precision
