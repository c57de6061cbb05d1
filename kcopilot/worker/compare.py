"""Compares one tensor with the reference's, a chunk at a time, and explains a difference."""

import math
from collections.abc import Sequence

import torch

from .tolerance import Tolerance, is_exact, largest_error

_PIECE = 2**24
_MOST_IN_DOUBT = 0.1
"""The share of elements that rounding alone may push past the tolerance's ceiling."""


class Comparison:
    def __init__(self, shape: Sequence[int], tolerance: Tolerance, measures: bool = False) -> None:
        """`largest_error` is kept only if it `measures`. It is in the units of `tolerance.rtol`."""
        self.shape, self.tolerance = tuple(shape), tolerance
        self.largest_error, self._measures = 0.0, measures and tolerance.rtol > 0
        self.seen = self.wrong = self._nans = 0
        self._worst = (-1.0, 0, "", "")
        self._is_past_doubt = False
        self._lowest = [math.prod(shape)] * len(self.shape)
        self._highest = [-1] * len(self.shape)
        self._first, self._last = math.prod(shape), -1
        self._values = self._ratios = (math.inf, -math.inf)

    def add(self, actual: torch.Tensor, expected: torch.Tensor, where: int | torch.Tensor) -> None:
        """`where` is the flat index of the first element, or of each."""
        self.seen += actual.numel()
        if self._measures:
            scale = self.tolerance.atol / self.tolerance.rtol
            self.largest_error = max(self.largest_error, largest_error(actual, expected, scale))
        if not actual.numel() or self._plainly_equal(actual, expected):
            return
        for start in range(0, actual.numel(), _PIECE):
            piece = slice(start, start + _PIECE)
            got, wanted = _comparable(actual[piece]), _comparable(expected[piece])
            close = got == wanted
            if not is_exact(got.dtype):
                close |= (got - wanted).abs_() < wanted.abs().mul_(self.tolerance.rtol).add_(
                    self.tolerance.atol
                )
            if not close.all():
                wrong = (~close & ~(got.isnan() & wanted.isnan())).nonzero().squeeze(1)
                if wrong.numel():
                    places = wrong + (where + start) if isinstance(where, int) else where[piece][wrong]
                    self._note(got[wrong], wanted[wrong], places)

    @property
    def may_be_rounding(self) -> bool:
        """Whether only the tolerance's ceiling makes these few elements wrong."""
        return not self._is_past_doubt and 0 < self.wrong <= _MOST_IN_DOUBT * self.seen

    def explain(self) -> str:
        total = math.prod(self.shape)
        checked = "elements" if self.seen == total else "sampled elements"
        sentences = [f"{self.wrong:,} of {self.seen:,} {checked} differ ({self.wrong / self.seen:.2%})."]
        sentences += [pattern for pattern in (self.values_pattern(), self._place_pattern()) if pattern]
        error, place, got, wanted = self._worst
        sentences.append(f"The worst is at {self._index(place)}: {got} where {wanted} is expected")
        if math.isfinite(error):
            allowed = f"{self.tolerance.atol:.2g} + {self.tolerance.rtol:.2g} of the value"
            sentences[-1] += f", off by {error:.3g} (allowed: {allowed})"
        return " ".join(sentences) + "."

    def _plainly_equal(self, actual: torch.Tensor, expected: torch.Tensor) -> bool:
        """Two passes settle most chunks. A NaN makes the norm NaN, which is not below anything."""
        if is_exact(actual.dtype) or actual.element_size() == 1 or not self.tolerance.atol:
            return torch.equal(actual, expected)
        return bool(torch.linalg.vector_norm(actual - expected, math.inf) < self.tolerance.atol)

    def _note(self, got: torch.Tensor, wanted: torch.Tensor, places: torch.Tensor) -> None:
        self.wrong += got.numel()
        self._nans += int(got.isnan().sum())
        self._first, self._last = min(self._first, int(places.min())), max(self._last, int(places.max()))
        if is_exact(got.dtype):
            got, wanted = got.double(), wanted.double()
        errors = (got - wanted).abs().nan_to_num(math.inf, math.inf)
        allowed = self.tolerance.atol + self.tolerance.rtol * wanted.abs()
        is_in_doubt = self.tolerance.doubt > 1 and bool((errors < self.tolerance.doubt * allowed).all())
        self._is_past_doubt |= not is_in_doubt
        top = int(errors.argmax())
        worst = (float(errors[top]), int(places[top]), f"{got[top].item():.7g}", f"{wanted[top].item():.7g}")
        self._worst = max(self._worst, worst, key=lambda entry: entry[0])
        self._values = _extended(self._values, got)
        self._ratios = _extended(self._ratios, got / wanted)
        for axis in reversed(range(len(self.shape))):
            low, high = (places % self.shape[axis]).aminmax()
            self._lowest[axis] = min(self._lowest[axis], int(low))
            self._highest[axis] = max(self._highest[axis], int(high))
            places = places // self.shape[axis]

    def values_pattern(self) -> str | None:
        if self._nans:
            share = "All" if self._nans == self.wrong else f"{self._nans:,}"
            return (
                f"{share} of them are NaN: never written, read out of bounds, or from inf - inf or 0 * inf."
            )
        if self.wrong > 1 and self._values[0] == self._values[1]:
            return f"All of them are {self._values[0]:g}."
        low, high = self._ratios
        if (
            self.wrong > 1
            and math.isclose(low, high, rel_tol=1e-4)
            and not math.isclose(low, 1, rel_tol=1e-3)
        ):
            return f"Each is {low:.5g} times the right value."
        if self.errors_are_under(0.05):
            return (
                "The errors are small, as from lower precision (tl.dot uses TF32 unless told otherwise), "
                "an approximate function or a different epsilon."
            )
        return None

    def errors_are_under(self, share_of_scale: float) -> bool:
        scale = self.tolerance.atol / self.tolerance.rtol if self.tolerance.rtol else 0.0
        return self._worst[0] < share_of_scale * scale

    def _place_pattern(self) -> str | None:
        total = math.prod(self.shape)
        if self.wrong == self.seen:
            return None
        if self._first >= total / 2 and self._last + 1 >= total - (total - self._first) / 8:
            return f"Only the last {total - self._first:,} elements are affected: check the last block."
        bounds = list(zip(self._lowest, self._highest, self.shape, strict=True))
        if self.wrong > 1 and any(high - low + 1 <= 0.9 * size for low, high, size in bounds):
            ranges = [":" if high - low + 1 == size else f"{low}:{high + 1}" for low, high, size in bounds]
            return f"All lie within [{', '.join(ranges)}] of shape {list(self.shape)}."
        return f"The first is at {self._index(self._first)}." if self.wrong > 1 else None

    def _index(self, flat: int) -> list[int]:
        index = []
        for size in reversed(self.shape):
            flat, position = divmod(flat, size)
            index.append(position)
        return index[::-1]


def _extended(extremes: tuple[float, float], values: torch.Tensor) -> tuple[float, float]:
    low, high = values.real.nan_to_num(0.0, math.inf, -math.inf).aminmax()
    return min(extremes[0], float(low)), max(extremes[1], float(high))


def _comparable(values: torch.Tensor) -> torch.Tensor:
    return values.float() if values.is_floating_point() and values.element_size() < 4 else values
