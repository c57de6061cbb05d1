"""Builds one kernel by asking, backwards from its result, where each element comes from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from kcopilot.proposers.builtin import values
from kcopilot.proposers.builtin.fusion import loops
from kcopilot.proposers.builtin.fusion.axes import (
    Axis,
    Index,
    Part,
    Whole,
    deal,
    leaves,
    replacing,
    scaled,
    spanning,
    whole_axes,
)
from kcopilot.proposers.builtin.fusion.expressions import Expressions, MustStore
from kcopilot.proposers.builtin.fusion.kernel import Down, Expression, Fold, Kernel, Running, Store
from kcopilot.proposers.builtin.fusion.tiles import arranged
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.sizes import ONE, ZERO, Equalities, Shape, Size, matching_runs, total
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Product, Reduce, Value

_MOST_EXPRESSIONS = 2000


@dataclass(frozen=True)
class Storage:
    """What the plan keeps in memory."""

    stored: set[Value]
    partials: dict[Value, Value]
    """The partial results of each reduction that is split."""
    products: dict[Value, Product]
    """By the value that ends its epilogue. No other kernel may compute a product."""
    equalities: Equalities


class Fuser:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._columns: list[Axis] = []
        self.phases: dict[Axis, Axis] = {}
        """Each with the axis that it was split from."""

    def fuse(self, target: Value, others: Collection[Value] = (), *, partial: bool = False) -> Kernel:
        """The kernel that stores the target, and those of the others that it meets whole or that are alike.

        With `partial` they are split reductions, and the kernel stores their partial results.
        """
        self._target, self._extras, self._is_partial = target, others, partial
        self._product = target if isinstance(target, Product) else self._storage.products.get(target)
        index = tuple(map(spanning, target.shape))
        self._axes = [axis for item in index for axis in item.axes]
        # An axis that is split halfway through would leave two spellings of one index, so start again.
        before = None
        while before != (before := leaves([*self._axes, *self._columns])):
            self._reset()
            self._places: dict[Shape, Index] = {target.shape: index}
            result = self.at(target, index)
            for other in others:
                if other not in self._stores and other.shape in self._places:
                    self.at(other, self._places[other.shape])
        stores = (Store(target, self.make.address(target.shape, index)[0], result), *self._stores.values())
        if partial:
            stores = tuple(Store(self._storage.partials[s.tensor], s.offset, s.value) for s in stores)
        ends = [(self.make.offset(Whole((axis,)).terms), axis) for axis in self.phases.values()]
        self._laid_out = leaves(self._axes)
        kernel = Kernel(
            rows=tuple(axis for axis in self._rows() if axis not in (*self._batch, *self.phases)),
            columns=tuple(leaves(self._columns)),
            stores=stores,
            operators=tuple(self._operators.values()),
            splits=stores[0].tensor.shape[-1].traced if partial else None,
            batch=tuple(axis for axis in self._rows() if axis in self._batch),
            phases=tuple(self.phases),
            bounds=tuple(
                self.make.compare("lt", position, axis.size, f"{axis.name}_end") for position, axis in ends
            ),
        )
        return arranged(kernel)

    def with_sums(self, target: Value, sums: Mapping[Reduce, Value]) -> Kernel | None:
        """The target's kernel, which also sums these down its rows into their partial results."""
        kernel = self.fuse(target)
        index, stores = self._places[target.shape], []
        for value, partials in sums.items():
            if whole_axes(index[axis] for axis in value.axes) != list(kernel.rows):
                return None
            down = self.make.new(Down, value.name, "float", (self.at(value.source, index),))
            across = tuple(Whole() if axis in value.axes else item for axis, item in enumerate(index))
            stores.append(Store(partials, self.make.address(value.shape, across)[0], down))
        is_intact = leaves(self._axes) == self._laid_out
        return replace(kernel, stores=(*kernel.stores, *stores)) if is_intact else None

    def _reset(self) -> None:
        self.make = Expressions()
        self.taps: set[Axis] = set()
        self._batch: list[Axis] = []
        self._known: dict[tuple[Value, Index], Expression] = {}
        self._stores: dict[Value, Store] = {}
        self._operators: dict[Value, str] = {}
        self._path: list[Value] = []
        self._directions: set[bool] = set()

    def _rows(self) -> list[Axis]:
        return [axis for axis in leaves(self._axes) if axis not in leaves(self._columns)]

    def at(self, value: Value, index: Index) -> Expression:
        """The value's element at an index, which may have extra leading dimensions to broadcast over."""
        index = index[len(index) - len(value.shape) :]
        index = tuple(Whole() if size == ONE else item for size, item in zip(value.shape, index, strict=True))
        if (value, index) not in self._known:
            if len(self._known) > _MOST_EXPRESSIONS:
                raise Unsupported("it fuses into a kernel too large to read")
            self._path.append(value)
            self._known[value, index] = self._element(value, index)
            self._path.pop()
            if value in self._extras and self._visits_once(index):
                self._places.setdefault(value.shape, index)
                offset = self.make.address(value.shape, index)[0]
                self._stores[value] = Store(value, offset, self._known[value, index])
        return self._known[value, index]

    def claim(self, product: Product, batch: Iterable[Whole | Part], column: Whole | Part) -> None:
        """Gives the kernel the shape of a product's tile."""
        outer, columns = whole_axes(batch), whole_axes([column])
        if product is not self._product or outer is None or not columns or self.taps & {*outer, *columns}:
            raise MustStore(product)
        self._batch, self._columns = outer, self._columns or columns
        if leaves(self._columns) != columns:
            raise MustStore(product)

    def varies_in_tile(self, expression: Expression) -> bool:
        return bool(expression.axes & {*self._rows(), *leaves(self._columns)} - {*self._batch, *self.phases})

    def _visits_once(self, index: Index) -> bool:
        axes = whole_axes(index)
        return axes is not None and set(axes) in ({*self._rows()}, {*self._rows(), *leaves(self._columns)})

    def _element(self, value: Value, index: Index) -> Expression:
        make = self.make
        is_loaded = value in self._storage.stored and value is not self._target and value not in self._extras
        if is_loaded or isinstance(value, values.Memory):
            return make.load(value, index)
        match value:
            case values.Fill(number=number):
                return make.scalar(number, value.kind)
            case values.Positions():
                return make.apply("to_int", "position", "int", make.offset(index[0].terms))
            case values.Pointwise():
                operands = [self.at(part, index) for part in value.parts]
                return make.apply(value.function, value.name, value.kind, *operands)
            case values.Outcome():
                result = self.at(value.source, index)
                self._operators[value] = value.operator
                return result
            case values.Concatenate():
                return self._concatenate(value, index)
            case values.Reduce():
                return self._fold(value, index)
            case values.Scan():
                return self._scan(value, index)
            case values.Pool():
                return loops.pool(self, value, index)
            case values.MatrixProduct():
                return loops.matrix_product(self, value, index)
            case values.Convolution():
                return loops.convolution(self, value, index)
            case values.Derived():
                return self.at(value.source, self._source_index(value, index))
        raise AssertionError(value)

    def _source_index(self, value: values.Derived, index: Index) -> Index:
        match value:
            case values.Permute(order=order):
                return tuple(index[order.index(axis)] for axis in range(len(order)))
            case values.Slice(axis=axis):
                terms = (*scaled(index[axis].terms, Size.of(value.step)), (None, value.start))
                return replacing(index, axis, Part(terms, index[axis].guards))
            case values.Flip(axis=axis):
                terms = (*scaled(index[axis].terms, ONE * -1), (None, value.shape[axis]), (None, ONE * -1))
                return replacing(index, axis, Part(terms, index[axis].guards))
            case values.Gather(axis=axis):
                chosen = self.at(value.indices, index)
                inside = self.make.within(chosen, value.source.shape[axis])
                return replacing(index, axis, Part(((chosen, ONE),), (inside,)))
            case values.Reshape():
                source: Index = (Whole(),) * len(value.source.shape)
                for old, new in matching_runs(value.source.shape, value.shape):
                    for axis, item in zip(old, self._regrouped(value, index, old, new), strict=True):
                        source = replacing(source, axis, item)
                return source
        return index

    def _regrouped(
        self, value: values.Reshape, index: Index, old: list[int], new: list[int]
    ) -> Sequence[Whole | Part]:
        items = [index[axis] for axis in new]
        if len(old) == len(new) == 1:
            return items
        if (axes := whole_axes(items)) is None:
            sizes = tuple(value.shape[axis] for axis in new), tuple(value.source.shape[axis] for axis in old)
            return self.make.reshaped(items, *sizes)
        if (dealt := self._deal(axes, value.source, old)) is None:
            raise MustStore(value)
        return dealt

    def _deal(self, axes: list[Axis], value: Value, dimensions: Iterable[int]) -> list[Whole] | None:
        return deal(axes, [value.shape[dimension] for dimension in dimensions], self._storage.equalities)

    def _concatenate(self, value: values.Concatenate, index: Index) -> Expression:
        item, start = index[value.axis], ZERO
        position = self.make.offset(item.terms)
        pieces: list[tuple[Expression, Expression]] = []
        for part in value.parts:
            end = total([start, part.shape[value.axis]])
            before_end = self.make.compare("lt", position, end, "piece_end")
            guards = [*item.guards]
            guards += [self.make.apply("not", "past_piece", "bool", pieces[-1][0])] if pieces else []
            guards += [before_end] if len(pieces) + 1 < len(value.parts) else []
            shifted = Part((*item.terms, (None, start * -1)), tuple(guards))
            pieces.append((before_end, self.at(part, replacing(index, value.axis, shifted))))
            start = end
        return reduce(
            lambda later, piece: self.make.apply("where", value.name, value.kind, *piece, later),
            reversed(pieces[:-1]),
            pieces[-1][1],
        )

    def _fold(self, value: Reduce, index: Index) -> Expression:
        """The kernel's first reduction decides what its columns are, and the others must agree."""
        source, dimensions = value.source, value.axes
        is_own = self._is_partial and value in (self._target, *self._extras)
        if value in self._storage.partials and not is_own:
            source, dimensions, index = self._storage.partials[value], (len(index),), (*index, Whole())
        kept = whole_axes(index)
        is_foreign = self._product and self._product not in in_order([source])
        if kept is None or is_foreign or (self._is_partial and not is_own):
            raise MustStore(self._outermost_of_the_size_of(value))
        if not self._columns:
            others = [axis for axis in leaves(self._axes) if axis not in kept]
            self._columns = others or [Axis(source.shape[dimension]) for dimension in dimensions]
        items = self._deal(self._columns, source, dimensions) if set(kept) == set(self._rows()) else None
        if items is None:
            raise MustStore(self._outermost_of_the_size_of(value))
        for dimension, item in zip(dimensions, items, strict=True):
            index = replacing(index, dimension, item)
        operand, columns = self.at(source, index), frozenset(leaves(self._columns))
        return self.make.new(Fold, value.name, value.kind, (operand,), value.reduction, columns, origin=value)

    def _scan(self, value: values.Scan, index: Index) -> Expression:
        """Like a reduction it needs the columns, and all of a kernel's scans must run the same way."""
        axes, own = whole_axes(index), whole_axes([index[value.axis]])
        self._directions.add(value.backwards)
        if axes is None or not own or self._product or self._is_partial or len(self._directions) > 1:
            raise MustStore(value)
        self._columns = self._columns or own
        if leaves(self._columns) != own or set(axes) != {*own, *self._rows()}:
            raise MustStore(value)
        operand = self.at(value.source, index)
        return self.make.new(
            Running, value.name, "float", (operand,), value.reduction, frozenset(own), value.backwards
        )

    def _outermost_of_the_size_of(self, reduction: Reduce) -> Value:
        """Storing that, not the bare reduction, keeps related work (a loss per row) in one kernel."""
        best: Value = reduction
        for value in reversed(self._path[1:-1]):
            if isinstance(value, Reduce) or value in self._extras:
                break
            if value.count.traced == reduction.count.traced and values.needs_kernel(value):
                best = value
        return best
