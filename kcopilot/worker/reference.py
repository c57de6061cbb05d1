"""The reference model on the judge's side."""

from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map_only, tree_unflatten

from .outputs import canonical
from .protocol import TaskError
from .tasks import Task, TaskSource, blaming_the_task, reseed, tensors_in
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

    def changes_inputs(self) -> bool:
        inputs = self.draw(OWN, 0)
        versions = [tensor._version for tensor in tensors_in(inputs)]
        self.run(inputs, 0)
        return versions != [tensor._version for tensor in tensors_in(inputs)]


def _form(value: Any) -> Any:
    return (value.shape, value.dtype) if isinstance(value, torch.Tensor) else None
