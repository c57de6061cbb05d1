"""The reference model on the judge's side."""

from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map_only, tree_unflatten

from .graph import module_state
from .outputs import canonical
from .passes import run_pass
from .protocol import TaskError
from .source import TaskSource
from .tasks import Task, blaming_the_task, reseed, tensors_in
from .tolerance import is_exact
from .trials import OWN, Trial
from .weights import randomise_constants


class Reference:
    def __init__(self, source: TaskSource, device: torch.device) -> None:
        self.task = Task(source, device)
        self.model = self.task.reference()
        self.former_constants = randomise_constants(self.model)
        self._first_draw = tree_flatten(
            tree_map_only(torch.Tensor, lambda t: t.to("meta"), self.task.inputs(0))
        )

    @property
    def next_precision(self) -> torch.dtype:
        """float32 for a task in 16 bits, and otherwise float64."""
        tensors = tensors_in(self._first_draw[0]) + list(self.model.parameters())
        reduced = any(tensor.is_floating_point() and tensor.element_size() < 4 for tensor in tensors)
        return torch.float32 if reduced else torch.float64

    def share_weights(self, other: "Reference") -> None:
        """Frees this model's tensors for the equal ones of another workload's."""
        theirs = module_state(other.model)
        for name, tensor in module_state(self.model).items():
            tensor.data = theirs[name].data

    def run(self, inputs: list[Any], seed: int) -> Any:
        reseed(seed)
        with blaming_the_task("Model.forward ran"), self.task.placing():
            return canonical(run_pass(self.task, self.model, inputs))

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

    def changes_inputs(self) -> bool:
        inputs = self.draw(OWN, 0)
        versions = [tensor._version for tensor in tensors_in(inputs)]
        self.run(inputs, 0)
        return versions != [tensor._version for tensor in tensors_in(inputs)]


class WideReference:
    """The reference in higher precision, with the same weights and inputs."""

    def __init__(self, reference: Reference, dtype: torch.dtype) -> None:
        self._narrow, self._dtype = reference, dtype
        # Built again, since a copy would share whatever the model holds in closures.
        model = Reference(reference.task.spec, reference.task.device).model
        self._model = model.double() if dtype == torch.float64 else model.float()

    def run(self, trial: Trial, seed: int) -> list[torch.Tensor]:
        inputs = tree_map_only(torch.Tensor, self._widened, self._narrow.draw(trial, seed))
        reseed(seed)
        with self._narrow.task.placing():
            return tensors_in(canonical(run_pass(self._narrow.task, self._model, inputs)))

    def _widened(self, tensor: torch.Tensor) -> torch.Tensor:
        if is_exact(tensor.dtype):
            return tensor
        return tensor.to(self._dtype.to_complex() if tensor.is_complex() else self._dtype)


def _form(value: Any) -> Any:
    return (value.shape, value.dtype) if isinstance(value, torch.Tensor) else None
