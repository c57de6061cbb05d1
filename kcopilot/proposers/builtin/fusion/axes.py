"""The axes that a kernel iterates over, and how each dimension of a tensor is indexed by them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kcopilot.proposers.builtin.sizes import ONE, Equalities, Size, product

if TYPE_CHECKING:
    from kcopilot.proposers.builtin.fusion.kernel import Expression


@dataclass(eq=False)
class Axis:
    size: Size
    halves: tuple[Axis, Axis] | None = None
    """The outer and inner axis that it was split into. Only phases can make them reach past its end."""
    name: str | None = None


def leaves(axes: Iterable[Axis]) -> list[Axis]:
    return [leaf for axis in axes for leaf in (leaves(axis.halves) if axis.halves else [axis])]


def extent(axes: Iterable[Axis]) -> Size:
    return product(axis.size for axis in axes)


Term = tuple["Axis | Expression | None", Size]
"""A variable times a size, or the size alone."""


@dataclass(frozen=True)
class Whole:
    """The axes, outermost first, visit every element of the dimension once. A unit dimension has none."""

    axes: tuple[Axis, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        axes = leaves(self.axes)
        return tuple((axis, extent(axes[position + 1 :])) for position, axis in enumerate(axes))

    @property
    def guards(self) -> tuple[Expression, ...]:
        return ()


@dataclass(frozen=True)
class Part:
    """Any other index: the sum of the terms, which lies inside the dimension where all the guards hold."""

    terms: tuple[Term, ...]
    guards: tuple[Expression, ...]
    size: Size | None = None
    """What it takes the dimension's size to be, if another tensor decides that."""


Index = tuple[Whole | Part, ...]
"""One item for each dimension of a tensor."""


def spanning(size: Size) -> Whole:
    return Whole(() if size == ONE else (Axis(size),))


def replacing(index: Index, dimension: int, item: Whole | Part) -> Index:
    return (*index[:dimension], item, *index[dimension + 1 :])


def scaled(terms: Iterable[Term], factor: Size) -> tuple[Term, ...]:
    return tuple((variable, size * factor) for variable, size in terms)


def whole_axes(index: Iterable[Whole | Part]) -> list[Axis] | None:
    """None unless every dimension is visited whole."""
    axes: list[Axis] = []
    for item in index:
        if not isinstance(item, Whole):
            return None
        axes += leaves(item.axes)
    return axes


def deal(axes: Sequence[Axis], sizes: Sequence[Size], equalities: Equalities) -> list[Whole] | None:
    """Shares axes out among dimensions, in order, and splits those that straddle two.

    None if they do not fit, or fit only at the traced sizes.
    """
    waiting, hands = leaves(axes), []
    if not equalities.hold(extent(waiting), product(sizes)):
        return None
    for size in sizes:
        hand: list[Axis] = []
        while (missing := size / extent(hand)).traced > 1:
            axis = waiting.pop(0)
            if axis.size.traced > missing.traced and axis.size.traced % missing.traced == 0:
                axis.halves = (Axis(missing), Axis(axis.size / missing))
                waiting[:0] = axis.halves
            elif missing.traced % axis.size.traced == 0:
                hand.append(axis)
            else:
                return None
        if not equalities.hold(extent(hand), size):
            return None
        hands.append(Whole(tuple(hand)))
    return hands
