"""Holds a candidate's gradients against higher precision, and says why one is wrong."""

from collections.abc import Iterable
from typing import Any

import torch

from .compare import Comparison
from .reference import Reference, WideReference
from .tolerance import Tolerance
from .trials import OWN, Trial

_REMEMBERED = 256
_FEW_ROWS = 0.02
_KINKS = ("threshold_backward", "leaky_relu_backward", "hardtanh_backward", "max_pool", "sgn")


class GradientCheck:
    """An element passes when it is near the higher-precision value, or near what eager itself gives.

    Both count, because rounding decides on which side of a kink such as ReLU's a value falls, and the
    gradient jumps there. Higher precision is computed only for a call in which eager does not settle it.
    """

    def __init__(self, reference: Reference, operators: Iterable[str] = ()) -> None:
        """`operators` are those that the reference calls."""
        self._has_kink = any(name.startswith(_KINKS) for name in operators)
        self._reference = reference
        self._wide: WideReference | None = None
        self._draw: tuple[Trial, int] = (OWN, 0)
        self._precise: list[torch.Tensor] | None = None
        self._earlier: dict[Any, torch.Tensor] = {}
        self._hints: dict[int, str] = {}

    def begin(self, trial: Trial, seed: int) -> None:
        """The next call gets these inputs."""
        self._draw, self._precise = (trial, seed), None

    def expected(
        self, index: int, actual: torch.Tensor, eager: torch.Tensor, where: Any, tolerance: Tolerance
    ) -> torch.Tensor:
        """What to compare a flat part of output `index` with. `where` is as `Comparison.add` takes it."""
        if not isinstance(where, int) or where == 0:
            self._compare_with_earlier_call(index, type(where), actual, eager, tolerance)
        near = torch.isclose(actual, eager, tolerance.rtol, tolerance.atol, equal_nan=True)
        if near.all() or not (precise := self._precise_outputs()):
            return eager
        flat = precise[index].reshape(-1)
        part = flat[where : where + actual.numel()] if isinstance(where, int) else flat[where]
        return torch.where(near, eager, part.to(eager.dtype))

    def hint(self, index: int, dtype: torch.dtype, comparison: Comparison) -> str:
        if self._hints.get(index):
            return self._hints[index]
        hint = ""
        if dtype.itemsize < 4 and comparison.errors_are_under(1.0):
            hint += (
                " If it is a sum over many rows, accumulate in float32, atomics and partial sums included."
            )
        if dtype.itemsize < 4 and self._has_kink:
            hint += " What goes into a ReLU or a maximum must be rounded as in the reference, or not at all."
        elif self._has_kink and comparison.wrong < _FEW_ROWS * comparison.seen:
            hint += (
                " If only a few rows differ, a sum in another order may have put one value on the other side "
                "of a ReLU or a maximum. Then compute what goes into it with the reference's library call."
            )
        return hint

    def _precise_outputs(self) -> list[torch.Tensor]:
        """Empty where the reference does not run, or does not fit, in higher precision."""
        if self._precise is None:
            reference = self._reference
            try:
                self._wide = self._wide or WideReference(reference, reference.next_precision)
                self._precise = self._wide.run(*self._draw)
            except Exception:
                self._precise = []
        return self._precise

    def _compare_with_earlier_call(
        self, index: int, kind: type, actual: torch.Tensor, eager: torch.Tensor, tolerance: Tolerance
    ) -> None:
        got, wanted = (part[:_REMEMBERED].double().cpu().clone() for part in (actual, eager))
        earlier, self._earlier[index, kind] = self._earlier.get((index, kind)), got
        self._hints[index] = ""
        if earlier is None or torch.allclose(got, wanted, tolerance.rtol, tolerance.atol):
            return
        if torch.equal(got, earlier):
            self._hints[index] = " It is stale: an earlier call, with other inputs, gave the same values."
        elif torch.allclose(got, earlier + wanted, tolerance.rtol, 2 * tolerance.atol):
            self._hints[index] = " It was added to the previous call's gradient. Start each from zero."
