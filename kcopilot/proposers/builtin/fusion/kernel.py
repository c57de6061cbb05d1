"""A fused kernel: what it computes for one element, over a tile of rows and columns.

Its columns are the axes that it reduces and its rows are all the others, wherever they lie in memory.
A kernel without a reduction has rows only.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kcopilot.proposers.builtin.fusion.axes import Axis, Term, extent
from kcopilot.proposers.builtin.sizes import ONE, Shape, Size
from kcopilot.proposers.builtin.values import Kind, Number, Value


@dataclass(eq=False, frozen=True)
class Expression:
    name: str
    kind: Kind
    operands: tuple[Expression, ...]

    @cached_property
    def axes(self) -> frozenset[Axis]:
        """Those along which it varies."""
        return frozenset().union(*(operand.axes for operand in self.operands))

    @cached_property
    def passes(self) -> int:
        """How many sweeps over the columns must finish before it is known."""
        return max((operand.passes for operand in self.operands), default=0)


@dataclass(eq=False, frozen=True)
class Scalar(Expression):
    number: Number


@dataclass(eq=False, frozen=True)
class Apply(Expression):
    function: str


@dataclass(eq=False, frozen=True)
class Offset(Expression):
    """The sum of its terms. Its operands are the expressions among them."""

    terms: tuple[Term, ...]

    @cached_property
    def strides(self) -> dict[Axis, Size]:
        return {variable: size for variable, size in self.terms if isinstance(variable, Axis)}

    @cached_property
    def axes(self) -> frozenset[Axis]:
        return frozenset(self.strides).union(*(operand.axes for operand in self.operands))


@dataclass(eq=False, frozen=True)
class Load(Expression):
    """Its operands are the offset, then the guards."""

    tensor: Value
    offset: Offset
    shape: Shape
    """What the offset takes the tensor's shape to be."""


@dataclass(eq=False, frozen=True)
class Fold(Expression):
    """Its one operand, reduced across the columns."""

    reduction: str
    columns: frozenset[Axis]
    origin: Value

    @cached_property
    def axes(self) -> frozenset[Axis]:
        return self.operands[0].axes - self.columns

    @cached_property
    def passes(self) -> int:
        return self.operands[0].passes + 1


@dataclass(frozen=True)
class Store:
    tensor: Value
    offset: Offset
    value: Expression


@dataclass(frozen=True, eq=False)
class Kernel:
    rows: tuple[Axis, ...]
    columns: tuple[Axis, ...]
    stores: tuple[Store, ...]
    operators: tuple[str, ...]
    """The ATen operators that it stands for, in order."""
    splits: int | None = None
    """If set, up to this many programs share each row, and each stores a partial result."""

    @property
    def key(self) -> str:
        return self.stores[0].tensor.key

    @cached_property
    def row_count(self) -> Size:
        return extent(self.rows)

    @cached_property
    def column_count(self) -> Size:
        return extent(self.columns)

    @cached_property
    def expressions(self) -> list[Expression]:
        return in_order(store.value for store in self.stores)

    @cached_property
    def loads(self) -> list[Load]:
        return [item for item in self.expressions if isinstance(item, Load)]

    @cached_property
    def folds(self) -> list[Fold]:
        return [item for item in self.expressions if isinstance(item, Fold)]

    @cached_property
    def reads(self) -> list[Value]:
        return list(dict.fromkeys(load.tensor for load in self.loads))

    @property
    def writes(self) -> list[Value]:
        return [store.tensor for store in self.stores]

    def spans_columns(self, expression: Expression) -> bool:
        return not expression.axes.isdisjoint(self.columns)

    @property
    def sweeps(self) -> int:
        """How often it goes over a row that does not fit in registers."""
        return max(store.value.passes + self.spans_columns(store.offset) for store in self.stores)

    @property
    def rows_are_adjacent(self) -> bool:
        """Whether neighbours in memory belong to different rows, as when a norm runs over channels."""
        offsets = [load.offset for load in self.loads if self.spans_columns(load.offset)]
        if not offsets or not self.rows:
            return False
        main = max(offsets, key=lambda offset: extent(offset.strides).traced)
        return main.strides.get(self.rows[-1]) == ONE

    @cached_property
    def softmaxes(self) -> dict[Fold, Fold]:
        """For each peak, the sum of `exp(x - peak)` that one sweep can compute along with it."""
        pairs = {}
        for fold in self.folds:
            match fold.reduction, fold.operands:
                case "sum", (Apply(function="exp", operands=(Apply(function="sub", operands=(x, peak)),)),):
                    if isinstance(peak, Fold) and peak.reduction == "peak" and peak.operands == (x,):
                        pairs[peak] = fold
        return pairs


def in_order(roots: Iterable[Expression]) -> list[Expression]:
    """Everything that the roots depend on, each after its operands."""
    found: dict[Expression, None] = {}

    def visit(expression: Expression) -> None:
        if expression not in found:
            for operand in expression.operands:
                visit(operand)
            found[expression] = None

    for root in roots:
        visit(root)
    return list(found)
