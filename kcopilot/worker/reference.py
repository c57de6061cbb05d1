"""The reference model on the judge's side, calibrated once for a task."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map_only, tree_unflatten

from .describe import Outline
from .outputs import canonical
from .protocol import TaskError
from .sharing import span
from .tasks import Task, TaskSource, blaming_the_task, reseed, tensors_in
from .tolerance import (
    LOOSEST,
    Tolerance,
    is_exact,
    largest_error,
    output_scale,
    relative_tolerance,
    sample_of,
    widened,
)
from .trials import CHUNK, OWN, VARIATIONS, Trial
from .weights import randomise_constants

_ENOUGH_ELEMENTS, _MOST_DRAWS = 2**14, 8


class Reference:
    def __init__(self, source: TaskSource, device: torch.device) -> None:
        self.task = Task(source, device)
        self.model = self.task.reference()
        self.former_constants = randomise_constants(self.model)
        self._first_draw = tree_flatten(
            tree_map_only(torch.Tensor, lambda t: t.to("meta"), self.task.inputs(0))
        )

    def run(self, inputs: list[Any], seed: int) -> Any:
        reseed(seed)
        with blaming_the_task("Model.forward ran"), self.task.placing():
            return canonical(self.model(*inputs))

    def draw(self, trial: Trial, seed: int) -> list[Any]:
        """Arguments that are not tensors keep the values of the first draw, which the runners were given."""
        leaves = tree_leaves(trial.draw(self.task, seed))
        first, structure = self._first_draw
        if list(map(_form, leaves)) != list(map(_form, first)):
            raise TaskError("get_inputs() returns other shapes or dtypes each time.", "Give it fixed sizes.")
        merged = [
            new if isinstance(new, torch.Tensor) else old for new, old in zip(leaves, first, strict=True)
        ]
        return list(tree_unflatten(merged, structure))

    def draws(self, trial: Trial) -> Iterator[tuple[int, list[torch.Tensor]]]:
        """Seeds and their outputs. An output of few elements needs several draws to show its scale."""
        elements = 0
        for seed in range(_MOST_DRAWS):
            outputs = tensors_in(self.run(self.draw(trial, seed), seed))
            elements += min(output.numel() for output in outputs)
            yield seed, outputs
            if elements >= _ENOUGH_ELEMENTS:
                return

    def changes_inputs(self) -> bool:
        inputs = self.draw(OWN, 0)
        versions = [tensor._version for tensor in tensors_in(inputs)]
        self.run(inputs, 0)
        return versions != [tensor._version for tensor in tensors_in(inputs)]


def _form(value: Any) -> Any:
    return (value.shape, value.dtype) if isinstance(value, torch.Tensor) else None


@dataclass
class _Survey:
    """What the reference returns on one kind of input."""

    dtypes: list[torch.dtype]
    scales: list[float]
    finite: bool
    constant: bool


class Calibration:
    """The trials that suit the task, and each output's tolerance in each."""

    def __init__(
        self, reference: Reference, small: Reference, sketch: Outline, atol: float | None, rtol: float | None
    ) -> None:
        """`small` is the reference at sizes where a float64 copy is affordable."""
        self._reference, self._small = reference, small
        self._exact: torch.nn.Module | None = copy.deepcopy(small.model).double()
        self._tf32 = sketch.arithmetic == "tf32"
        self._reduced = any(
            tensor.is_floating_point() and tensor.element_size() < 4
            for tensor in tensors_in(sketch.inputs) + sketch.weights + sketch.outputs
        )
        self._atol, self._rtol = atol, rtol
        self.notes: list[str] = []
        self.tolerances: dict[Trial, list[Tolerance]] = {}

        surveys = [self._survey(OWN)]
        if not self._admit(OWN, surveys[0], always=True):
            self.notes.append(
                "The reference is so sensitive to rounding that the tolerance is at its ceiling of "
                f"{LOOSEST:g} of the output's scale; a subtle fault could pass."
            )
        for options in VARIATIONS:
            for trial in options:
                survey = self._survey(trial)
                if (survey.finite or not surveys[0].finite) and self._admit(trial, survey):
                    surveys.append(survey)
                    break
        if all(survey.constant for survey in surveys):
            self.notes.append(
                "The reference is degenerate: its output is one constant on every input tried, so a match "
                "proves little and a speed-up means nothing."
            )
        elif surveys[0].constant:
            self.notes.append(
                "The reference's output is constant on the task's own inputs, though not on others."
            )
        del self._exact, self._small

    def _admit(self, trial: Trial, survey: _Survey, always: bool = False) -> bool:
        """Adds the trial unless the reference is too ill-conditioned on it to judge anything."""
        errors = self._reference_errors(trial) or [0.0] * len(survey.dtypes)
        relative = [
            0.0 if is_exact(dtype) else relative_tolerance(dtype, error, self._tf32, self._reduced)
            for dtype, error in zip(survey.dtypes, errors, strict=True)
        ]
        sound = max(relative) <= LOOSEST
        if sound or always:
            self.tolerances[trial] = [
                self._overridden(min(value, LOOSEST), scale) if value else Tolerance()
                for value, scale in zip(relative, survey.scales, strict=True)
            ]
        return sound

    def _overridden(self, relative: float, scale: float) -> Tolerance:
        return Tolerance(
            atol=relative * scale if self._atol is None else self._atol,
            rtol=relative if self._rtol is None else self._rtol,
        )

    def _survey(self, trial: Trial) -> _Survey:
        samples, finite = [], True
        for _, outputs in self._reference.draws(trial):
            dtypes = [output.dtype for output in outputs]
            samples.append([sample_of(output) for output in outputs])
            finite &= all(bool(part.isfinite().all()) for out in outputs for part in span(out).split(CHUNK))
        pooled = [torch.cat(column) for column in zip(*samples, strict=True)]
        constant = all(bool((values == values[:1]).all()) for values in pooled)
        return _Survey(dtypes, [output_scale(values) for values in pooled], finite, constant)

    def _reference_errors(self, trial: Trial) -> list[float] | None:
        """Each output's largest error against the same model in float64."""
        pairs = []
        for seed, outputs in self._small.draws(trial):
            exact = self._run_exactly(trial, seed)
            if exact is None:
                return None
            pairs.append(list(zip(outputs, exact, strict=True)))
        errors = []
        for column in zip(*pairs, strict=True):
            scale = output_scale(torch.cat([sample_of(exact) for _, exact in column]))
            errors.append(max(largest_error(output, widened(exact), scale) for output, exact in column))
        return errors

    def _run_exactly(self, trial: Trial, seed: int) -> list[torch.Tensor] | None:
        if self._exact is None:
            return None
        inputs = tree_map_only(
            torch.Tensor, lambda t: t if is_exact(t.dtype) else widened(t), self._small.draw(trial, seed)
        )
        reseed(seed)
        try:
            return tensors_in(canonical(self._exact(*inputs)))
        except Exception:
            self._exact = None
            self.notes.append("The reference does not run in float64, so the tolerance is its dtype's floor.")
            return None
