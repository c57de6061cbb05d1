"""What lowering rules build values with, and the table that they register in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from kcopilot.core.hardware import Gpu
from kcopilot.core.task import Graph, Node, TensorSpec
from kcopilot.proposers.builtin.functions import FUNCTIONS, REDUCTIONS
from kcopilot.proposers.builtin.lowering.indexing import Indexing
from kcopilot.proposers.builtin.recipe import Method
from kcopilot.proposers.builtin.sizes import ONE, Dimension, Equalities, Shape, Size
from kcopilot.proposers.builtin.source.constants import Constants
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.values import (
    KINDS,
    WORKING,
    Call,
    Fill,
    Input,
    Kind,
    Number,
    Outcome,
    Pointwise,
    Reduce,
    Reshape,
    Value,
    Weight,
    Window,
)

Operand = Value | Number | bool | int | float
Lowered = Value | Sequence[Value | None] | None
Rule = Callable[..., Lowered]
_V = TypeVar("_V", bound=Value)
_R = TypeVar("_R", bound=Rule)

_WORKING_DTYPES: dict[Kind, str] = {"bool": "bool", "int": "int64", "float": WORKING}
_PYTHON_TYPES: dict[Kind, type[bool | int | float]] = {"bool": bool, "int": int, "float": float}
_PROMOTION: list[Kind] = ["bool", "int", "float"]


class LeaveToLibrary(Exception):
    """A rule does not cover this use of its operator."""


class Rules(dict[str, Rule]):
    """By `name.overload`, or by `name` for all overloads. A rule takes the builder, then ATen's arguments."""

    def register(self, *operators: str) -> Callable[[_R], _R]:
        def add(rule: _R) -> _R:
            self.update(dict.fromkeys(operators, rule))
            return rule

        return add

    def find(self, node: Node) -> Rule | None:
        operator = node.op.removeprefix("aten.")
        return self.get(operator) or self.get(operator.partition(".")[0])


class Convolved(NamedTuple):
    """A convolution's operands and geometry."""

    x: Value
    weight: Value
    bias: Value | None
    windows: tuple[Window, ...]
    transposed: bool
    image: Shape
    """Of the result, in the operands' sizes."""


@dataclass(frozen=True)
class Choices:
    """A method, and what it may count on. The rules note which of its fields would make a difference."""

    method: Method
    gpu: Gpu
    matmul_tf32: bool
    convolution_tf32: bool
    open: set[tuple[str, object]] = field(default_factory=set)

    def takes(self, name: str, value: object = True) -> bool:
        """A rule asks this once it knows that it could do the work that way."""
        self.open.add((name, value))
        return bool(getattr(self.method, name) == value)

    def convolves(self, *ways: str) -> str:
        """Likewise, for the ways in which a convolution could be done."""
        return next(iter([way for way in ways if self.takes("convolutions", way)]), "library")

    @property
    def has_tensor_cores(self) -> bool:
        return self.gpu.backend == "cuda" and self.gpu.arch.isdecimal() and int(self.gpu.arch) >= 80


class Builder:
    def __init__(
        self, graph: Graph, reference: Reference, constants: Constants, fusable: set[str], choices: Choices
    ) -> None:
        self.reference, self.constants, self.choices = reference, constants, choices
        self.equalities, self.indexing = Equalities(), Indexing(constants)
        self.inputs: list[Input] = []
        self.calls: list[Call] = []
        self.updates: list[Call] = []
        """Of the module's own tensors. They wait until the result is known."""
        self.stored: list[Value] = []
        """What a rule wants in memory."""
        self.products: list[Value] = []
        """Those that the generated code computes."""
        self.forward_shapes: dict[tuple[int, ...], Shape] = {}
        """By their traced sizes. A gradient has the shape of some tensor in the forward pass."""
        self.requirements: list[str] = []
        """Conditions for forward to assert."""
        self.factors: dict[Value, tuple[Value, ...]] = {}
        """The operands of each matrix product, whoever computes it, and then any bias that it includes."""
        self.convolved: dict[Value, Convolved] = {}
        """Likewise for convolutions with one group."""
        self.users: dict[str, list[Node]] = {node.name: [] for node in graph.nodes}
        for node in graph.nodes:
            for name in nodes_in([*node.args, *node.kwargs.values()]):
                self.users[name].append(node)
        self._fusable, self._returned = fusable, set(nodes_in(graph.output))
        self.start(graph.nodes[0])

    def start(self, node: Node) -> None:
        self.node, self._made, self.calls_before = node, 0, len(self.calls)

    @property
    def result(self) -> TensorSpec:
        """Of the node being lowered."""
        assert self.node.results[0] is not None
        return self.node.results[0]

    @property
    def is_backward(self) -> bool:
        return self.constants.is_backward

    @property
    def kind(self) -> Kind:
        return KINDS[self.result.dtype]

    def used_results(self) -> set[int]:
        return {user.args[1] for user in self.users[self.node.name] if user.op == "getitem"}

    def feeds_only_kernels(self) -> bool:
        name = self.node.name
        return name not in self._returned and all(user.name in self._fusable for user in self.users[name])

    def next_key(self) -> str:
        self._made += 1
        return f"{self.node.name}.{self._made}"

    def derive(self, cls: type[_V], source: Value, shape: Sequence[Size], **fields: Any) -> _V:
        fields = {"name": source.name, "dtype": source.dtype, "source": source, **fields}
        return cls(key=self.next_key(), shape=tuple(shape), **fields)

    def reshape(self, value: Value, shape: Sequence[Size]) -> Value:
        if isinstance(value, Reshape):
            value = value.source
        return value if tuple(shape) == value.shape else self.derive(Reshape, value, shape)

    def store(self, value: Value, name: str, operator: str, dtype: str) -> Value:
        """A tensor of its own, laid out as its shape says."""
        self.stored.append(
            self.derive(Outcome, value, value.shape, name=name, dtype=dtype, operator=operator)
        )
        return self.stored[-1]

    def layer(self, weight: Value | None, family: str) -> str | None:
        """The attribute that holds the layer of this family, if that is what owns the weight."""
        owner = weight.path.rpartition(".")[0] if isinstance(weight, Weight) else ""
        return owner if self.reference.layers.get(owner, "").startswith(family) else None

    def fill(self, number: Number, shape: Shape, dtype: str) -> Fill:
        number = _as_kind(number, KINDS[dtype]) if dtype in KINDS else number
        return Fill(key=self.next_key(), name="filled", shape=shape, dtype=dtype, number=number)

    def traced(self, operand: Operand, sizes: Sequence[Size] = ()) -> Operand:
        """An operand from the graph: if it is a number, with what it was computed from."""
        return operand if isinstance(operand, Value | Number) else self.constants.number(operand, sizes)

    def convert(self, operand: Operand, kind: Kind) -> Value:
        if isinstance(operand, Fill) and operand.kind != kind:
            return self.fill(operand.number, operand.shape, _WORKING_DTYPES[kind])
        if isinstance(operand, Value):
            return operand if operand.kind == kind else self.combine(f"to_{kind}", [operand], None)
        number = operand if isinstance(operand, Number) else Number(operand)
        return self.fill(number, (), _WORKING_DTYPES[kind])

    def apply(self, function: str, *operands: Operand, name: str | None = None) -> Value:
        """Promotes the operands to one kind and broadcasts them."""
        return self.combine(function, self._promote(operands), name)

    def where(self, condition: Value, chosen: Operand, other: Operand, name: str | None = None) -> Value:
        branches = self._promote([chosen, other])
        return self.combine("where", [self.convert(condition, "bool"), *branches], name)

    def reduce(self, reduction: str, value: Value, axes: Sequence[int], name: str | None = None) -> Value:
        if value.kind not in REDUCTIONS[reduction].neutral:
            raise LeaveToLibrary
        axes = tuple(axis for axis in sorted(axes) if value.shape[axis] != ONE)
        if not axes:
            return value
        shape = [ONE if axis in axes else size for axis, size in enumerate(value.shape)]
        name, dtype = name or REDUCTIONS[reduction].across.noun, _WORKING_DTYPES[value.kind]
        return self.derive(Reduce, value, shape, name=name, dtype=dtype, reduction=reduction, axes=axes)

    def _promote(self, operands: Sequence[Operand]) -> list[Value]:
        kind = max(map(_kind_of, operands), key=_PROMOTION.index)
        return [self.convert(operand, kind) for operand in operands]

    def combine(self, function: str, parts: list[Value], name: str | None = None) -> Value:
        return Pointwise(
            key=self.next_key(),
            name=name or FUNCTIONS[function].noun,
            shape=self._broadcast(parts),
            dtype=_WORKING_DTYPES[FUNCTIONS[function].result or parts[-1].kind],
            function=function,
            parts=tuple(parts),
        )

    def _broadcast(self, parts: list[Value]) -> Shape:
        """Sizes are named after the largest operand, so that forward reads them from its main tensor."""
        shape = [ONE] * max(len(part.shape) for part in parts)
        for part in sorted(parts, key=lambda part: -part.count.traced):
            for axis, size in enumerate(part.shape, len(shape) - len(part.shape)):
                if shape[axis] == ONE:
                    shape[axis] = size
                elif size != ONE:
                    self.equalities.assume(size, shape[axis])
        return tuple(shape)


def own_shape(key: str, spec: TensorSpec, largest: Sequence[int] = ()) -> Shape:
    """For a tensor whose sizes forward must read at run time. A unit axis is taken to stay one."""
    return tuple(
        ONE if size == 1 else Size.of(Dimension(key, axis, size, most))
        for axis, (size, most) in enumerate(zip(spec.shape, largest or spec.shape, strict=True))
    )


def nodes_in(argument: Any) -> list[str]:
    match argument:
        case list():
            return [name for item in argument for name in nodes_in(item)]
        case {"dict": dict(items)}:
            return nodes_in(list(items.values()))
        case {"node": name}:
            return [name]
    return []


def _kind_of(operand: Operand) -> Kind:
    if isinstance(operand, Value):
        return operand.kind
    number = operand.traced if isinstance(operand, Number) else operand
    return next(kind for kind in _PROMOTION if isinstance(number, _PYTHON_TYPES[kind]))


def _as_kind(number: Number, kind: Kind) -> Number:
    return Number(_PYTHON_TYPES[kind](number.traced), number.formula, number.size, number.name)
