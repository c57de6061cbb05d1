"""Sizes as products of run-time quantities.

The graph is traced at one size, but the generated code must run at any. So every size is kept as a
formula, and its traced value only guides decisions.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property


@dataclass(frozen=True)
class Dimension:
    """`tensor.shape[axis]`, where `tensor` is the key of an input, a weight or a library call's result."""

    tensor: str
    axis: int
    traced: int
    largest: int
    """In any of the task's workloads, as far as is known."""


@dataclass(frozen=True)
class Setting:
    """An integer that the task's forward computes, such as `self.heads`."""

    code: str
    traced: int

    @property
    def largest(self) -> int:
        return self.traced


@dataclass(frozen=True)
class Sum:
    """`sum(terms) // divisor`, for the few sizes that are not products."""

    terms: tuple[Size, ...]
    divisor: int = 1
    name: str | None = field(default=None, compare=False)
    """For a variable that holds it, if it is worth one."""

    @property
    def traced(self) -> int:
        return sum(term.traced for term in self.terms) // self.divisor

    @property
    def largest(self) -> int:
        return sum(max(term.largest, term.traced) for term in self.terms) // self.divisor


Symbol = Dimension | Setting | Sum


@dataclass(frozen=True)
class Size:
    """A rational coefficient times powers of symbols. Equality ignores the order of the factors."""

    coefficient: Fraction
    factors: tuple[tuple[Symbol, int], ...] = field(default=(), compare=False)
    _unordered: frozenset[tuple[Symbol, int]] = field(init=False, repr=False)
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_unordered", frozenset(self.factors))
        # A fraction's own hash is slow, and large graphs hash sizes millions of times.
        object.__setattr__(self, "_hash", hash((self.coefficient.numerator, self._unordered)))

    def __hash__(self) -> int:
        return self._hash

    @staticmethod
    def of(value: int | Symbol) -> Size:
        return Size(Fraction(value)) if isinstance(value, int) else Size(Fraction(1), ((value, 1),))

    @cached_property
    def traced(self) -> int:
        powers = (Fraction(symbol.traced) ** power for symbol, power in self.factors)
        return int(math.prod(powers, start=self.coefficient))

    @cached_property
    def largest(self) -> int:
        """An estimate of its greatest value in any workload."""
        powers = (Fraction(s.largest if power > 0 else s.traced) ** power for s, power in self.factors)
        return int(math.prod(powers, start=self.coefficient))

    def __mul__(self, other: Size | int | Fraction) -> Size:
        if not isinstance(other, Size):
            other = Size(Fraction(other))
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if not self.coefficient or not other.coefficient:
            return ZERO
        powers = dict(self.factors)
        for symbol, power in other.factors:
            powers[symbol] = powers.get(symbol, 0) + power
        factors = tuple((symbol, power) for symbol, power in powers.items() if power)
        is_plain = other.coefficient == 1
        return Size(self.coefficient if is_plain else self.coefficient * other.coefficient, factors)

    def __pow__(self, exponent: int) -> Size:
        factors = tuple((symbol, power * exponent) for symbol, power in self.factors)
        return Size(self.coefficient**exponent, factors)

    def __truediv__(self, other: Size) -> Size:
        return self * other**-1

    def divides(self, other: Size) -> bool:
        """Whether it does so at every size, and not only at the traced one."""
        quotient = other / self
        return quotient.coefficient.denominator == 1 and all(power > 0 for _, power in quotient.factors)

    @property
    def symbols(self) -> list[Dimension | Setting]:
        return [
            leaf
            for symbol, _ in self.factors
            for leaf in (
                [s for term in symbol.terms for s in term.symbols] if isinstance(symbol, Sum) else [symbol]
            )
        ]

    def code(self, name: Callable[[Symbol], str]) -> str:
        above = [name(symbol) for symbol, power in self.factors for _ in range(power)]
        below = [name(symbol) for symbol, power in self.factors for _ in range(-power)]
        if abs(self.coefficient.numerator) != 1 or not above:
            above.insert(0, str(abs(self.coefficient.numerator)))
        if self.coefficient.denominator != 1:
            below.append(str(self.coefficient.denominator))
        magnitude = " // ".join([" * ".join(above), *below])
        return f"-({magnitude})" if self.coefficient < 0 else magnitude


ZERO, ONE = Size.of(0), Size.of(1)
Shape = tuple[Size, ...]


def product(sizes: Iterable[Size]) -> Size:
    result = ONE
    for size in sizes:
        result *= size
    return result


def total(sizes: Iterable[Size], divisor: int = 1) -> Size:
    """`sum(sizes) // divisor`, with like terms combined."""
    coefficients: dict[Size, Fraction] = {}
    for size in sizes:
        for term in _terms(size):
            unit = Size(Fraction(1), term.factors)
            coefficients[unit] = coefficients.get(unit, Fraction(0)) + term.coefficient
    terms = tuple(unit * coefficient for unit, coefficient in coefficients.items() if coefficient)
    if not any(term.factors for term in terms):
        return Size.of(sum(term.traced for term in terms) // divisor)
    return terms[0] if len(terms) == 1 and divisor == 1 else Size.of(Sum(terms, divisor))


def named(size: Size, name: str) -> Size:
    match size.factors:
        case ((Sum() as symbol, 1),) if size.coefficient == 1 and not symbol.name:
            return Size.of(replace(symbol, name=name))
    return size


def divided_up(size: Size, divisor: int) -> Size:
    return total([size, Size.of(divisor - 1)], divisor)


def _terms(size: Size) -> tuple[Size, ...]:
    match size.factors:
        case ((Sum(terms, 1), 1),) if size.coefficient.denominator == 1:
            return tuple(term * size.coefficient for term in terms)
    return (size,)


def matching_runs(left: Shape, right: Shape) -> list[tuple[list[int], list[int]]]:
    """Pairs the shortest runs of axes that hold the same elements in a reshape. Unit axes are left out."""
    left_axes, right_axes = (
        [i for i, size in enumerate(shape) if size.traced > 1] for shape in (left, right)
    )
    runs = []
    while left_axes:
        ours, theirs = [left_axes.pop(0)], [right_axes.pop(0)]
        while surplus := product(left[i] for i in ours).traced - product(right[i] for i in theirs).traced:
            if surplus > 0:
                theirs.append(right_axes.pop(0))
            else:
                ours.append(left_axes.pop(0))
        runs.append((ours, theirs))
    return runs


class Equalities:
    """Which sizes the graph forces to be equal, as opposed to those that are equal by chance."""

    def __init__(self) -> None:
        self._aliases: dict[Symbol, Size] = {}

    def assume(self, left: Size, right: Size) -> None:
        ratio = self._canonical(left / right)
        for symbol, power in ratio.factors:
            if abs(power) == 1:
                self._aliases[symbol] = (ratio / Size.of(symbol) ** power) ** -power
                return

    def hold(self, left: Size, right: Size) -> bool:
        return self._canonical(left / right) == ONE

    def _canonical(self, size: Size) -> Size:
        while known := [factor for factor in size.factors if factor[0] in self._aliases]:
            for symbol, power in known:
                size *= (self._aliases[symbol] / Size.of(symbol)) ** power
        return size
