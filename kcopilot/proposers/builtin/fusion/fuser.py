"""Builds one kernel by asking, backwards from its result, where each element comes from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar, cast

from kcopilot.proposers.builtin import values
from kcopilot.proposers.builtin.fusion.axes import (
    Axis,
    Index,
    Part,
    Term,
    Whole,
    deal,
    extent,
    leaves,
    scaled,
    spanning,
    whole_axes,
)
from kcopilot.proposers.builtin.fusion.kernel import (
    Apply,
    Expression,
    Fold,
    Kernel,
    Load,
    Offset,
    Scalar,
    Store,
)
from kcopilot.proposers.builtin.sizes import ONE, ZERO, Equalities, Shape, Size, matching_runs, product, total
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Number, Reduce, Value

_E = TypeVar("_E", bound=Expression)
_MOST_EXPRESSIONS = 2000


class MustStore(Exception):
    """The value does not fit into this kernel, so it must be in memory before the kernel starts."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Fuser:
    """`stored` values are loaded. `partials` holds the partial results of reductions that are split."""

    def __init__(
        self, stored: Collection[Value], partials: Mapping[Value, Value], equalities: Equalities
    ) -> None:
        self._stored, self._partials, self._equalities = stored, partials, equalities
        self._columns: list[Axis] = []

    def fuse(self, target: Value, along_the_way: Collection[Value] = (), *, partial: bool = False) -> Kernel:
        """The kernel that stores the target, and those of the other values that it meets whole.

        With `partial`, the target is a split reduction and the kernel stores its partial results.
        """
        self._target, self._extras, self._is_partial = target, along_the_way, partial
        index = tuple(map(spanning, target.shape))
        self._axes = [axis for item in index for axis in item.axes]
        # An axis that is split halfway through would leave two spellings of one index, so start again.
        before = None
        while before != (before := leaves([*self._axes, *self._columns])):
            self._reset()
            result = self._at(target, index)
        stores = (Store(target, self._address(target.shape, index)[0], result), *self._stores.values())
        columns = tuple(leaves(self._columns))
        splits = self._partials[target].shape[-1].traced if partial else None
        if splits:
            stores = (Store(self._partials[target], stores[0].offset, result),)
        return Kernel(tuple(self._rows()), columns, stores, tuple(self._operators.values()), splits)

    def _reset(self) -> None:
        self._known: dict[tuple[Value, Index], Expression] = {}
        self._distinct: dict[tuple[Any, ...], Expression] = {}
        self._stores: dict[Value, Store] = {}
        self._operators: dict[Value, str] = {}
        self._path: list[Value] = []

    def _rows(self) -> list[Axis]:
        return [axis for axis in leaves(self._axes) if axis not in leaves(self._columns)]

    def _at(self, value: Value, index: Index) -> Expression:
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
                offset = self._address(value.shape, index)[0]
                self._stores[value] = Store(value, offset, self._known[value, index])
        return self._known[value, index]

    def _visits_once(self, index: Index) -> bool:
        axes = whole_axes(index)
        return axes is not None and set(axes) in ({*self._rows()}, {*self._rows(), *leaves(self._columns)})

    def _element(self, value: Value, index: Index) -> Expression:
        is_loaded = value in self._stored and value is not self._target and value not in self._extras
        if is_loaded or isinstance(value, values.Memory):
            return self._load(value, index)
        match value:
            case values.Fill(number=number):
                return self._scalar(number, value.kind)
            case values.Positions():
                return self._apply("to_int", "position", "int", self._offset(index[0].terms))
            case values.Pointwise():
                operands = [self._at(part, index) for part in value.parts]
                return self._apply(value.function, value.name, value.kind, *operands)
            case values.Outcome():
                result = self._at(value.source, index)
                self._operators[value] = value.operator
                return result
            case values.Concatenate():
                return self._concatenate(value, index)
            case values.Reduce():
                return self._fold(value, index)
            case values.Derived():
                return self._at(value.source, self._source_index(value, index))
        raise AssertionError(value)

    def _source_index(self, value: values.Derived, index: Index) -> Index:
        match value:
            case values.Permute(order=order):
                return tuple(index[order.index(axis)] for axis in range(len(order)))
            case values.Slice(axis=axis):
                terms = (*scaled(index[axis].terms, Size.of(value.step)), (None, value.start))
                return _replacing(index, axis, Part(terms, index[axis].guards))
            case values.Gather(axis=axis):
                chosen = self._at(value.indices, index)
                inside = (
                    self._compare("ge", chosen, ZERO),
                    self._compare("lt", chosen, value.source.shape[axis]),
                )
                return _replacing(index, axis, Part(((chosen, ONE),), inside))
            case values.Reshape():
                source: Index = (Whole(),) * len(value.source.shape)
                for old, new in matching_runs(value.source.shape, value.shape):
                    items: Sequence[Whole | Part] | None = [index[axis] for axis in new]
                    if len(old) > 1 or len(new) > 1:
                        items = self._deal(whole_axes(index[axis] for axis in new), value.source, old)
                    if items is None:
                        raise MustStore(value)
                    for axis, item in zip(old, items, strict=True):
                        source = _replacing(source, axis, item)
                return source
        return index

    def _deal(self, axes: list[Axis] | None, value: Value, dimensions: Iterable[int]) -> list[Whole] | None:
        sizes = [value.shape[dimension] for dimension in dimensions]
        return None if axes is None else deal(axes, sizes, self._equalities)

    def _concatenate(self, value: values.Concatenate, index: Index) -> Expression:
        item, start = index[value.axis], ZERO
        position = self._offset(item.terms)
        pieces: list[tuple[Expression, Expression]] = []
        for part in value.parts:
            end = total([start, part.shape[value.axis]])
            before_end = self._compare("lt", position, end)
            guards = [*item.guards]
            guards += [self._apply("not", "past_piece", "bool", pieces[-1][0])] if pieces else []
            guards += [before_end] if len(pieces) + 1 < len(value.parts) else []
            shifted = Part((*item.terms, (None, start * -1)), tuple(guards))
            pieces.append((before_end, self._at(part, _replacing(index, value.axis, shifted))))
            start = end
        return reduce(
            lambda later, piece: self._apply("where", value.name, value.kind, *piece, later),
            reversed(pieces[:-1]),
            pieces[-1][1],
        )

    def _fold(self, value: Reduce, index: Index) -> Expression:
        """The kernel's first reduction decides what its columns are, and the others must agree."""
        source, dimensions = value.source, value.axes
        is_own = self._is_partial and value is self._target
        if value in self._partials and not is_own:
            source, dimensions, index = self._partials[value], (len(index),), (*index, Whole())
        kept = whole_axes(index)
        if kept is None or (self._is_partial and not is_own):
            raise MustStore(self._outermost_of_the_size_of(value))
        if not self._columns:
            others = [axis for axis in leaves(self._axes) if axis not in kept]
            self._columns = others or [Axis(source.shape[dimension]) for dimension in dimensions]
        items = self._deal(self._columns, source, dimensions) if set(kept) == set(self._rows()) else None
        if items is None:
            raise MustStore(self._outermost_of_the_size_of(value))
        for dimension, item in zip(dimensions, items, strict=True):
            index = _replacing(index, dimension, item)
        operand, columns = self._at(source, index), frozenset(leaves(self._columns))
        return self._make(Fold, value.name, value.kind, (operand,), value.reduction, columns, origin=value)

    def _outermost_of_the_size_of(self, reduction: Reduce) -> Value:
        """Storing that, not the bare reduction, keeps related work (a loss per row) in one kernel."""
        best: Value = reduction
        for value in reversed(self._path[1:-1]):
            if isinstance(value, Reduce) or value in self._extras:
                break
            if value.count.traced == reduction.count.traced and values.needs_kernel(value):
                best = value
        return best

    def _load(self, tensor: Value, index: Index) -> Expression:
        offset, shape = self._address(tensor.shape, index)
        guards = [guard for item in index for guard in item.guards]
        return self._make(Load, tensor.name, tensor.kind, (offset, *guards), tensor, offset, shape=shape)

    def _address(self, own: Shape, index: Index) -> tuple[Offset, Shape]:
        """In a contiguous tensor. Strides are in the axes' own sizes, so that runs of axes can merge."""
        shape = tuple(
            extent(item.axes) if isinstance(item, Whole) else size
            for size, item in zip(own, index, strict=True)
        )
        terms = [term for i, item in enumerate(index) for term in scaled(item.terms, product(shape[i + 1 :]))]
        return self._offset(terms), shape

    def _offset(self, terms: Sequence[Term]) -> Offset:
        constant = total(size for variable, size in terms if variable is None)
        kept = [term for term in terms if term[0] is not None] + [(None, constant)] * (constant != ZERO)
        operands = tuple(variable for variable, _ in kept if isinstance(variable, Expression))
        return self._make(Offset, "offsets", "int", operands, tuple(kept))

    def _scalar(self, number: Number, kind: values.Kind) -> Expression:
        # The text tells 0.0 from -0.0, and finds NaN equal to itself.
        return self._distinct.setdefault((repr(number), kind), Scalar(number.name, kind, (), number))

    def _compare(self, function: str, left: Expression, right: Size) -> Expression:
        return self._apply(function, "in_range", "bool", left, self._scalar(Number.counting(right), "int"))

    def _apply(self, function: str, name: str, kind: values.Kind, *operands: Expression) -> Expression:
        return self._make(Apply, name, kind, operands, function)

    def _make(self, cls: type[_E], name: str, *identity: Any, **incidental: Any) -> _E:
        """Equal expressions are one object, so that a repeated one is computed once."""
        return cast(_E, self._distinct.setdefault((cls, *identity), cls(name, *identity, **incidental)))


def _replacing(index: Index, dimension: int, item: Whole | Part) -> Index:
    return (*index[:dimension], item, *index[dimension + 1 :])
