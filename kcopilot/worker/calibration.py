"""Finds, once for a task, the trials that suit it and each output's tolerance in each."""

import math
from dataclasses import dataclass, field

import torch

from .describe import Outline
from .reference import Reference, WideReference
from .tasks import span, tensors_in
from .tf32 import Tf32Operands
from .tolerance import (
    FLOORS,
    LOOSEST,
    REDUCED_PRECISION_MARGIN,
    Tolerance,
    is_exact,
    largest_error,
    output_scale,
    relative_tolerance,
    sample_of,
)
from .trials import CHUNK, OWN, VARIATIONS, Trial

# An output of few elements needs several draws to show its scale and its error.
_ENOUGH_ELEMENTS, _MOST_DRAWS, _MOST_COSTLY_DRAWS = 2**11, 8, 3
_COSTLY_FLOPS = {"cpu": 2**29, "cuda": 2**40}


@dataclass
class _Survey:
    """What a reference returns on one kind of input, output by output."""

    finite: bool = True
    constant: bool = True
    scales: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    noise: set[int] = field(default_factory=set)
    """Gradients that are zero but for rounding, such as that of a bias ahead of a norm."""


class Calibration:
    def __init__(
        self, reference: Reference, small: Reference, sketch: Outline, atol: float | None, rtol: float | None
    ) -> None:
        """`small` is the reference itself, or a version at sizes where a float64 copy is affordable."""
        self._reference, self._small, self._sketch = reference, small, sketch
        self._exact: WideReference | None = WideReference(small, torch.float64)
        self._atol, self._rtol = atol, rtol
        self.notes: list[str] = []
        self.tolerances: dict[Trial, list[Tolerance]] = {}

        own = self._survey(OWN)
        self._gauge_doubt_at_full_size(own)
        self._admit(OWN, own)
        self.well_conditioned = self._is_sound(OWN, own)
        if self._loosest(own, len(sketch.outputs)) > LOOSEST:
            self.notes.append(
                "The reference is so sensitive to rounding that the tolerance is at its ceiling of "
                f"{LOOSEST:g} of the output's scale; a subtle fault could pass."
            )
        always_constant = own.constant
        for options in VARIATIONS:
            for trial in options:
                survey = self._survey(trial)
                if (survey.finite or not own.finite) and self._is_sound(trial, survey):
                    self._admit(trial, survey)
                    always_constant &= survey.constant
                    break
        if always_constant:
            self.notes.append(
                "The reference is degenerate: its output is one constant on every input tried, so a match "
                "proves little and a speed-up means nothing."
            )
        elif own.constant:
            self.notes.append("The reference is degenerate on the task's own inputs: its output is constant.")
        del self._exact, self._small

    def _relative(self, survey: _Survey) -> list[float]:
        sketch = self._sketch
        tensors = tensors_in(sketch.inputs) + sketch.weights + sketch.outputs
        reduced = any(tensor.is_floating_point() and tensor.element_size() < 4 for tensor in tensors)
        return [
            0.0
            if is_exact(output.dtype)
            else relative_tolerance(output.dtype, error, sketch.arithmetic == "tf32", reduced)
            for output, error in zip(sketch.outputs, survey.errors, strict=True)
        ]

    def _loosest(self, survey: _Survey, outputs: int) -> float:
        relative = self._relative(survey)
        return max((relative[index] for index in range(outputs) if index not in survey.noise), default=0.0)

    def _is_sound(self, trial: Trial, survey: _Survey) -> bool:
        """Whether the reference is well enough conditioned on these inputs to judge anything."""
        # A gradient jumps at a kink such as ReLU's, which must not cost the trial with negative inputs.
        outputs = self._sketch.first_gradient if trial.scale == 1 else len(self._sketch.outputs)
        return self._loosest(survey, outputs) <= LOOSEST

    def _admit(self, trial: Trial, survey: _Survey) -> None:
        self.tolerances[trial] = []
        for index, (relative, scale) in enumerate(zip(self._relative(survey), survey.scales, strict=True)):
            if index >= self._sketch.first_gradient and index not in survey.noise:
                # Large inputs look for overflow. A backward pass that starts from a log-sum-exp saved
                # in float32 rightly loses precision in step with their size.
                floor = FLOORS["fp64" if self._sketch.outputs[index].dtype == torch.float64 else "fp32"]
                relative = max(relative, floor * trial.scale)
            capped = min(relative, LOOSEST)
            # No kernel can repeat rounding noise, so it need only keep its own as small.
            atol = (relative if index in survey.noise else capped) * scale
            is_ours = self._atol is None and self._rtol is None and index < self._sketch.first_gradient
            self.tolerances[trial].append(
                Tolerance(
                    atol=atol if self._atol is None else self._atol,
                    rtol=capped if self._rtol is None else self._rtol,
                    doubt=max(relative / LOOSEST, 1.0) if is_ours else 1.0,
                )
            )

    def _survey(self, trial: Trial) -> _Survey:
        survey = self._observe(self._reference, trial)
        if self._small is not self._reference:
            small = self._observe(self._small, trial)
            survey.errors, survey.noise = small.errors, small.noise
        # On a GPU too: cuDNN passes over TF32 at some shapes, and a candidate may use it at all of them.
        if self._sketch.arithmetic == "tf32":
            rounded = _tf32_errors(self._small, trial, survey.scales)
            # The CPU's own reference is as sound as before, so there this loosens at most to the ceiling.
            on_cpu = self._small.task.device.type == "cpu"
            most = LOOSEST / REDUCED_PRECISION_MARGIN if on_cpu else math.inf
            survey.errors = [max(own, min(e, most)) for own, e in zip(survey.errors, rounded, strict=True)]
        return survey

    def _gauge_doubt_at_full_size(self, own: _Survey) -> None:
        """An output past the ceiling can be far more sensitive at full size than where it was calibrated."""
        is_past = [relative > LOOSEST for relative in self._relative(own)]
        if any(is_past) and self._sketch.arithmetic == "tf32" and self._small is not self._reference:
            for index, error in enumerate(_tf32_errors(self._reference, OWN, own.scales)):
                if is_past[index] and index < self._sketch.first_gradient:
                    own.errors[index] = max(own.errors[index], error)

    def _observe(self, reference: Reference, trial: Trial) -> _Survey:
        survey = _Survey()
        samples: list[list[torch.Tensor]] = [[] for _ in self._sketch.outputs]
        pairs: list[list[tuple[torch.Tensor, torch.Tensor]]] = [[] for _ in self._sketch.outputs]
        for seed in range(self._draws()):
            outputs = tensors_in(reference.run(reference.draw(trial, seed), seed))
            exact = self._run_exactly(trial, seed) if reference is self._small else None
            for index, output in enumerate(outputs):
                survey.finite &= all(bool(part.isfinite().all()) for part in span(output).split(CHUNK))
                samples[index].append(sample_of(output))
                pairs[index] += [(output, exact[index])] if exact else []
        for index, (values, compared) in enumerate(zip(map(torch.cat, samples), pairs, strict=True)):
            scale = output_scale(values)
            if compared and index >= self._sketch.first_gradient:
                true_scale = max(output_scale(sample_of(precise)) for _, precise in compared)
                survey.noise |= {index} if true_scale < scale / 4 else set()
            survey.constant &= bool((values == values[:1]).all())
            survey.scales.append(scale)
            survey.errors.append(max((largest_error(*pair, scale) for pair in compared), default=0.0))
        return survey

    def _draws(self) -> int:
        costly = self._sketch.flops > _COSTLY_FLOPS[self._reference.task.device.type]
        elements = max(1, min(output.numel() for output in self._sketch.outputs))
        return min(math.ceil(_ENOUGH_ELEMENTS / elements), _MOST_COSTLY_DRAWS if costly else _MOST_DRAWS)

    def _run_exactly(self, trial: Trial, seed: int) -> list[torch.Tensor] | None:
        if self._exact is None:
            return None
        try:
            return self._exact.run(trial, seed)
        except Exception:
            self._exact = None
            self.notes.append("The reference does not run in float64, so the tolerance is its dtype's floor.")
            return None


def _tf32_errors(reference: Reference, trial: Trial, scales: list[float]) -> list[float]:
    """How far TF32, which the reference is allowed, moves each output."""
    plain = tensors_in(reference.run(reference.draw(trial, 0), 0))
    inputs = reference.draw(trial, 0)
    with Tf32Operands():  # type: ignore[no-untyped-call]
        rounded = tensors_in(reference.run(inputs, 0))
    return [largest_error(*each) for each in zip(rounded, plain, scales, strict=True)]
