"""The kinds of input that a candidate is tried on."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import torch

from .tasks import Task, span, tensors_in

CHUNK = 2**26
_BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}
_SIGN_SOURCE_BIT = {2: 1, 4: 12, 8: 36}


@dataclass(frozen=True)
class Trial:
    signed: bool = False
    scale: float = 1.0

    def __str__(self) -> str:
        changes = ["with mixed signs"] * self.signed + [f"scaled by {self.scale:g}"] * (self.scale != 1)
        return f"the task's inputs {' and '.join(changes)}" if changes else "the task's own inputs"

    def draw(self, task: Task, seed: int) -> list[Any]:
        inputs = task.inputs(seed)
        if self != OWN:
            for flat in _memories(tensors_in(task.arguments(inputs))):
                if flat.dtype.is_floating_point and flat.element_size() > 1 and not _holds_integers(flat):
                    self._transform(flat)
        return inputs

    def _transform(self, flat: torch.Tensor) -> None:
        if self.signed:
            # The sign comes from a bit of the value, so zeros stay zero and symmetric matrices symmetric.
            width = flat.element_size()
            sign = 8 * width - 1
            for bits in flat.view(_BITS[width]).split(CHUNK):
                bits ^= (bits << (sign - _SIGN_SOURCE_BIT[width])).bitwise_and_(-(2**sign))
        if self.scale != 1:
            flat.mul_(self.scale)


OWN = Trial()

# From each row, the first on which the reference stays finite and well conditioned is used.
# A factor of 128 overflows an exponential that lacks its shift; one of 1/16 shows a missing epsilon.
VARIATIONS = (
    (Trial(signed=True),),
    (Trial(True, 128), Trial(False, 128), Trial(True, 8), Trial(False, 8)),
    (Trial(True, 1 / 16), Trial(False, 1 / 16)),
)


def _memories(tensors: list[torch.Tensor]) -> list[torch.Tensor]:
    """Flat views that cover each element once, though several inputs may be slices of one tensor."""
    shared = defaultdict(list)
    for flat in map(span, tensors):
        shared[flat.untyped_storage().data_ptr(), flat.dtype].append(flat)
    memories = []
    for views in shared.values():
        start = min(int(view.storage_offset()) for view in views)
        end = max(int(view.storage_offset()) + view.numel() for view in views)
        memories.append(views[0].as_strided((end - start,), (1,), start))
    return memories


def _holds_integers(flat: torch.Tensor) -> bool:
    """Masks and labels stay as generated even when they are stored as floats."""
    sample = flat[:: max(1, flat.numel() // 4096) | 1]
    return bool((sample == sample.round()).all()) and bool(flat[:4096].eq(flat[:4096].round()).all())
