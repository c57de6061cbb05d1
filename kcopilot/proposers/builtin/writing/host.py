"""Spells values, sizes and arguments as Python that is valid in forward."""

import keyword
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kcopilot.proposers.builtin import values
from kcopilot.proposers.builtin.sizes import ZERO, Dimension, Setting, Shape, Size, Symbol, total
from kcopilot.proposers.builtin.values import DEVICE, WORKING, Code, Input, Number, Value, Weight
from kcopilot.proposers.builtin.writing.text import Names, assignment, literal, tidy


class Host:
    def __init__(self, inputs: Sequence[Input], weights: Sequence[Weight], names: Names) -> None:
        self._names, self._inputs = names, inputs
        self._variables = {tensor.key: tensor.name for tensor in inputs}
        self._variables |= {weight.key: _attribute(weight.path) for weight in weights}
        self.device = f"{inputs[0].name}.device"
        self.locals: list[str] = []
        self.definitions: list[str] = []
        """Of the sizes that got a name since this was last emptied."""
        self._sums: dict[Symbol, str] = {}
        self.at_hand: Sequence[Value] = inputs
        """Where sizes are read from if possible: the step's tensors, largest first, then the inputs."""

    def focus(self, tensors: Sequence[Value]) -> None:
        named = [tensor for tensor in tensors if tensor.key in self._variables]
        named.sort(key=lambda tensor: (isinstance(tensor, Weight), -tensor.count.traced))
        self.at_hand = [*named, *self._inputs]

    @contextmanager
    def without_inputs(self, weight: Weight) -> Iterator[None]:
        """For a method other than forward."""
        inputs, device = self._inputs, self.device
        self._inputs, self.device = [], f"{self.tensor(weight)}.device"
        yield
        self._inputs, self.device, self._sums = inputs, device, {}

    def rename(self, tensor: Value, name: str) -> None:
        self._variables[tensor.key] = name
        self.device = f"{self._variables[self._inputs[0].key]}.device"

    def forget_sizes(self) -> None:
        """At the start of another function."""
        self._sums = {}

    def declare(self, tensor: Value, suggestion: str | None = None) -> str:
        self.locals.append(self._names.fresh(suggestion or tensor.name))
        self._variables[tensor.key] = self.locals[-1]
        return self.locals[-1]

    def tensor(self, value: Value) -> str:
        if value.key in self._variables:
            return self._variables[value.key]
        options = f"dtype={dtype_code(value.dtype)}, device={self.device}"
        match value:
            case values.Fill():
                return f"torch.full({self.shape(value.shape)}, {self.number(value.number)}, {options})"
            case values.Positions():
                return f"torch.arange({self.size(value.shape[0])}, {options})"
        assert isinstance(value, values.View)
        source = self.tensor(value.source)
        match value:
            case values.Permute(order=order):
                return f"{source}.t()" if order == (1, 0) else f"{source}.permute{order}"
            case values.Slice():
                return f"{source}[{':, ' * value.axis}{self._range(value)}]"
            case values.Expand():
                return f"{source}.expand({self.sizes(value.shape)})"
        return f"{source}.reshape({self.sizes(value.shape)})"

    def _range(self, view: values.Slice) -> str:
        end = total([view.start, view.shape[view.axis] * view.step])
        start = "" if view.start == ZERO else self.size(view.start)
        stop = "" if end == view.source.shape[view.axis] else self.size(end)
        return f"{start}:{stop}" + (f":{view.step}" if view.step > 1 else "")

    def shape(self, shape: Shape) -> str:
        """As a tuple."""
        return self._shape_at_hand(shape) or f"({', '.join(map(self.size, shape))}{',' * (len(shape) == 1)})"

    def sizes(self, shape: Shape) -> str:
        """As the arguments of a method such as `reshape`."""
        return self._shape_at_hand(shape) or ", ".join(map(self.size, shape)) or "()"

    def _shape_at_hand(self, shape: Shape) -> str | None:
        return next((f"{self.tensor(t)}.shape" for t in self.at_hand if shape and t.shape == shape), None)

    def size(self, size: Size) -> str:
        if size.factors and not any(symbol in self._sums for symbol, _ in size.factors):
            for tensor in self.at_hand:
                if size in tensor.shape:
                    return f"{self.tensor(tensor)}.shape[{tensor.shape.index(size)}]"
                if size == tensor.count:
                    return f"{self.tensor(tensor)}.numel()"
        return tidy(size.code(self._symbol))

    def _symbol(self, symbol: Symbol) -> str:
        if isinstance(symbol, Setting):
            return symbol.code
        if symbol in self._sums:
            return self._sums[symbol]
        if any(Size.of(symbol) in tensor.shape for tensor in self.at_hand):
            return self.size(Size.of(symbol))
        if isinstance(symbol, Dimension):
            return f"{self._variables[symbol.tensor]}.shape[{symbol.axis}]"
        summed = " + ".join(map(self.size, sorted(symbol.terms, key=lambda term: term.coefficient < 0)))
        summed = f"({summed.replace('+ -', '- ')})"
        code = summed if symbol.divisor == 1 else f"({summed} // {symbol.divisor})"
        if not symbol.name:
            return code
        self._sums[symbol] = self._names.fresh(symbol.name)
        self.definitions += assignment(f"{self._sums[symbol]} =", code, depth=2)
        return self._sums[symbol]

    def number(self, number: Number) -> str:
        if number.formula is None:
            return literal(number.traced)
        return tidy(number.formula.format(self.size(number.size) if number.size else ""))

    def nested(self, output: Any) -> str:
        if isinstance(output, list):
            return tidy(f"({''.join(f'{self.nested(item)}, ' for item in output)})")
        if isinstance(output, dict):
            return f"{{{', '.join(f'{key!r}: {self.nested(item)}' for key, item in output.items())}}}"
        return self.argument(output)

    def finished(self, paragraphs: list[list[str]]) -> list[str]:
        """A function's lines. It lets go of each intermediate after its last use, as the reference does."""
        used_later: set[str] = set()
        for position, paragraph in reversed(list(enumerate(paragraphs))):
            used = set(
                re.findall(
                    r"(?<![\w.'\"])\w+(?![\w=])", " ".join(line for line in paragraph if line[0] != "#")
                )
            )
            finished = [name for name in self.locals if name in used and name not in used_later]
            if finished and position < len(paragraphs) - 2:
                paragraph.append(f"del {', '.join(finished)}")
            used_later |= used
        *steps, last = paragraphs
        return [line for paragraph in steps for line in ("", *paragraph)][1:] + last

    def argument(self, argument: Any) -> str:
        match argument:
            case Value():
                return self.tensor(argument)
            case Size():
                return self.size(argument)
            case Number():
                return self.number(argument)
            case Code():
                return self.device if argument is DEVICE else str(argument)
            case list():
                return f"[{', '.join(map(self.argument, argument))}]"
        return literal(argument)


def dtype_code(dtype: str) -> str:
    return "torch.float32" if dtype == WORKING else f"torch.{dtype}"


def _attribute(path: str) -> str:
    """The task chooses these names, and they need not be identifiers."""
    code = "self"
    for name in path.split("."):
        if (
            name.isascii()
            and name.isidentifier()
            and not keyword.iskeyword(name)
            and not name.startswith("__")
        ):
            code += f".{name}"
        else:
            code = f"getattr({code}, {name!r})"
    return code
