"""Makes a kernel's expressions. Equal ones are one object, so that a repeated one is computed once."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from kcopilot.proposers.builtin.fusion.axes import Index, Part, Term, Whole, extent, scaled
from kcopilot.proposers.builtin.fusion.kernel import Apply, Expression, Load, Offset, Scalar
from kcopilot.proposers.builtin.sizes import ONE, ZERO, Shape, Size, product, total
from kcopilot.proposers.builtin.values import Kind, Number, Value

_E = TypeVar("_E", bound=Expression)


class MustStore(Exception):
    """The value does not fit into this kernel, so it must be in memory before the kernel starts."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Expressions:
    def __init__(self) -> None:
        self._distinct: dict[tuple[Any, ...], Expression] = {}

    def new(self, cls: type[_E], name: str, *identity: Any, **incidental: Any) -> _E:
        return cast(_E, self._distinct.setdefault((cls, *identity), cls(name, *identity, **incidental)))

    def apply(self, function: str, name: str, kind: Kind, *operands: Expression) -> Expression:
        return self.new(Apply, name, kind, operands, function)

    def scalar(self, number: Number, kind: Kind) -> Expression:
        # The text tells 0.0 from -0.0, and finds NaN equal to itself.
        return self._distinct.setdefault((repr(number), kind), Scalar(number.name, kind, (), number))

    def integer(self, size: Size | Expression, name: str = "size") -> Expression:
        return self.scalar(Number.counting(size, name), "int") if isinstance(size, Size) else size

    def compare(
        self, function: str, left: Expression, right: Size | Expression, name: str = "size"
    ) -> Expression:
        return self.apply(function, "condition", "bool", left, self.integer(right, name))

    def within(self, position: Expression, size: Size, name: str = "size") -> Expression:
        ends = self.compare("ge", position, ZERO), self.compare("lt", position, size, name)
        return self.apply("and", f"{position.name}_inside", "bool", *ends)

    def digits(
        self, flat: Expression, sizes: Sequence[Size | Expression], names: Sequence[str]
    ) -> list[Expression]:
        """The index in each of these dimensions, from the flat one over them all."""
        found, inner = [], [i for i, size in enumerate(sizes) if size != ONE]
        for position, (size, name) in reversed(list(enumerate(zip(sizes, names, strict=True)))):
            if position not in inner:
                found.append(self.integer(ZERO))
            elif position == inner[0]:
                found.append(flat)
            else:
                divisor = self.integer(size, f"{name}s")
                found.append(self.apply("mod", name, "int", flat, divisor))
                is_last = position == inner[1]
                flat = self.apply("floordiv", names[inner[0]] if is_last else "index", "int", flat, divisor)
        return found[::-1]

    def offset(self, terms: Sequence[Term], name: str = "offsets") -> Offset:
        constant = total(size for variable, size in terms if variable is None)
        kept = [
            (variable, size) for variable, size in terms if variable and variable is not self.integer(ZERO)
        ]
        operands = tuple(variable for variable, _ in kept if isinstance(variable, Expression))
        return self.new(Offset, name, "int", operands, (*kept, *[(None, constant)] * (constant != ZERO)))

    def address(self, own: Shape, index: Index) -> tuple[Offset, Shape]:
        """In a contiguous tensor. Strides are in the axes' own sizes, so that runs of axes can merge."""
        shape = tuple(
            extent(item.axes) if isinstance(item, Whole) else item.size or size
            for size, item in zip(own, index, strict=True)
        )
        terms = [term for i, item in enumerate(index) for term in scaled(item.terms, product(shape[i + 1 :]))]
        return self.offset(terms), shape

    def load(self, tensor: Value, index: Index) -> Expression:
        offset, shape = self.address(tensor.shape, index)
        guards = dict.fromkeys(guard for item in index for guard in item.guards)
        return self.new(Load, tensor.name, tensor.kind, (offset, *guards), tensor, offset, shape=shape)

    def reshaped(self, items: Sequence[Whole | Part], new: Shape, old: Shape) -> list[Part]:
        """The same element's index in another shape, by division where no axes line up."""
        terms = [term for i, item in enumerate(items) for term in scaled(item.terms, product(new[i + 1 :]))]
        guards = tuple(guard for item in items for guard in item.guards)
        if len(old) == 1:
            return [Part(tuple(terms), guards, product(new))]
        digits = self.digits(self.offset(terms), old, ["index"] * len(old))
        return [Part(((digit, ONE),), guards) for digit in digits]
