"""A fused kernel: what it computes for one element, over a tile of rows and columns.

The columns are the axes that it reduces or scans, the second side of a product's or a transpose's tile, or
the axes of a large operand that repeats. The rows are the other axes, wherever they lie in memory, but for
those along which one program has a single index: the batch and the phases. Other elementwise kernels have no
columns.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from kcopilot.proposers.builtin.fusion.axes import Axis, Term, extent
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.sizes import Shape, Size
from kcopilot.proposers.builtin.tuning import REGISTER_TILE
from kcopilot.proposers.builtin.values import Kind, Number, Reduce, Value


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
    for_dot: bool = False
    """Whether it keeps its dtype, and is zero where it is masked."""


@dataclass(eq=False, frozen=True)
class Fold(Expression):
    """Its one operand, reduced across the columns."""

    reduction: str
    columns: frozenset[Axis]
    origin: Reduce

    @cached_property
    def axes(self) -> frozenset[Axis]:
        return self.operands[0].axes - self.columns

    @cached_property
    def passes(self) -> int:
        return self.operands[0].passes + 1


@dataclass(eq=False, frozen=True)
class Running(Expression):
    """Its one operand, scanned along the columns."""

    reduction: str
    columns: frozenset[Axis]
    backwards: bool

    @cached_property
    def axes(self) -> frozenset[Axis]:
        return self.operands[0].axes | self.columns


@dataclass(eq=False, frozen=True)
class Down(Expression):
    """Its one operand, summed over the rows that a program takes in turn."""


@dataclass(eq=False, frozen=True)
class Loop(Expression):
    """Combines its operands over axes of its own, for every element of the tile."""

    inner: tuple[Axis, ...]

    @cached_property
    def axes(self) -> frozenset[Axis]:
        return frozenset().union(*(operand.axes for operand in self.operands)) - set(self.inner)


@dataclass(eq=False, frozen=True)
class Taps(Loop):
    """Its one operand, reduced over a window."""

    reduction: str
    origin: Value


@dataclass(eq=False, frozen=True)
class Dot(Loop):
    """Its operands are the depth, then the loads of a product's parts.

    It has one inner axis for the left ones and one for the right, since they lie across each other.
    """

    precision: str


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
    batch: tuple[Axis, ...] = ()
    phases: tuple[Axis, ...] = ()
    """Like the batch, but neighbouring programs differ in these first."""
    bounds: tuple[Expression, ...] = ()
    """Further conditions for a row to exist."""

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
        return in_order([*self.bounds, *(store.value for store in self.stores)])

    @cached_property
    def loads(self) -> list[Load]:
        return [item for item in self.expressions if isinstance(item, Load)]

    @cached_property
    def folds(self) -> list[Fold]:
        return [item for item in self.expressions if isinstance(item, Fold)]

    @cached_property
    def scans(self) -> list[Running]:
        return [item for item in self.expressions if isinstance(item, Running)]

    @cached_property
    def downs(self) -> list[Store]:
        return [store for store in self.stores if isinstance(store.value, Down)]

    @cached_property
    def windows(self) -> list[Taps]:
        return [item for item in self.expressions if isinstance(item, Taps)]

    @cached_property
    def dot(self) -> Dot | None:
        return next((item for item in self.expressions if isinstance(item, Dot)), None)

    @cached_property
    def product_mask(self) -> tuple[Expression, bool] | None:
        """A condition known before the product, and the value that it has wherever the product is used."""
        if self.dot is None or self.windows:
            return None
        tainted = self._made_from(self.dot)
        for item in self.expressions:
            if not (isinstance(item, Apply) and item.function == "where" and item in tainted):
                continue
            condition, if_true, if_false = item.operands
            if condition in tainted or condition.passes or (if_true in tainted) == (if_false in tainted):
                continue
            unmasked = self._made_from(self.dot, avoiding=item)
            is_tile = self.spans_columns(condition) and not condition.axes.isdisjoint(self.rows)
            if is_tile and unmasked.isdisjoint(store.value for store in self.stores):
                return condition, if_true in tainted
        return None

    def _made_from(self, source: Expression, avoiding: Expression | None = None) -> set[Expression]:
        found = {source}
        for item in self.expressions:
            if item is not avoiding and not found.isdisjoint(item.operands):
                found.add(item)
        return found

    @property
    def takes_rows(self) -> bool:
        """Whether it works through rows, where other kernels give each program a single tile."""
        return bool(self.folds or self.scans) and not self.dot

    @property
    def shares_operands(self) -> bool:
        """Whether it is elementwise, and has columns only so that its rows can share what repeats."""
        return bool(self.columns) and not (self.takes_rows or self.dot or self.rows_are_adjacent)

    @property
    def repeats_windows(self) -> bool:
        """Whether it would slide its windows again in each sweep over a long row."""
        return (
            bool(self.windows)
            and self.takes_rows
            and self.sweeps > 1
            and self.column_count.traced > REGISTER_TILE
        )

    @cached_property
    def count(self) -> Size:
        return extent([*self.batch, *self.phases, *self.rows, *self.columns])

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

    @cached_property
    def adjacent_axis(self) -> Axis | None:
        """The axis along which the elements of its largest load lie closest together."""
        own = {*self.rows, *self.columns}
        layouts = [
            {axis: stride.traced for axis, stride in load.offset.strides.items() if axis in own}
            for load in self.loads
            if self.spans_columns(load.offset) or not self.columns
        ]
        main = max(layouts, key=lambda strides: extent(strides).traced, default={})
        return min(main, key=lambda axis: abs(main[axis]), default=None)

    @property
    def rows_are_adjacent(self) -> bool:
        """Whether neighbours in memory belong to different rows, as when a norm runs over channels."""
        return self.adjacent_axis in self.rows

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
