"""The task as whole-tensor values: the few primitives that every ATen operator is lowered to."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kcopilot.proposers.builtin.sizes import Shape, Size, product

Kind = Literal["bool", "int", "float"]
"""How a kernel holds a value: as int1, int64 or float32."""

WORKING = "working"
"""The dtype of a float that exists only inside an operator: float32, whatever the task's precision."""

KINDS: dict[str, Kind] = {
    **dict.fromkeys(["float32", "float16", "bfloat16", WORKING], "float"),
    **dict.fromkeys(["int64", "int32"], "int"),
    "bool": "bool",
}
"""Other dtypes, float64 among them, stay with the library: float32 arithmetic would not do them justice."""


@dataclass(frozen=True)
class Number:
    """A scalar, and how to compute it at run time if it is not a plain literal."""

    traced: bool | int | float
    formula: str | None = None
    """Python that is valid in forward, with `{}` standing for `size`."""
    size: Size | None = None
    name: str = "scale"

    @staticmethod
    def counting(size: Size, name: str = "count") -> Number:
        return Number(size.traced, "{}", size, name) if size.factors else Number(size.traced)


@dataclass(eq=False, kw_only=True)
class Value:
    key: str
    """Unique, and the same on every run: recipes refer to values by it."""
    name: str
    """A suggestion for the variable that holds it."""
    shape: Shape
    dtype: str

    @cached_property
    def count(self) -> Size:
        return product(self.shape)

    @property
    def kind(self) -> Kind:
        return KINDS[self.dtype]

    @property
    def operands(self) -> tuple[Value, ...]:
        return ()


@dataclass(eq=False, kw_only=True)
class Memory(Value):
    """A tensor that exists without a kernel's help; as it stands, the result of a library call."""


@dataclass(eq=False, kw_only=True)
class Input(Memory):
    """An argument of forward, which `name` spells there."""


@dataclass(eq=False, kw_only=True)
class Weight(Memory):
    path: str
    """As in the state dict."""


@dataclass(eq=False, kw_only=True)
class Fill(Value):
    number: Number


@dataclass(eq=False, kw_only=True)
class Positions(Value):
    """0, 1, 2, ... along its only axis."""


@dataclass(eq=False, kw_only=True)
class Derived(Value):
    source: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)


@dataclass(eq=False, kw_only=True)
class View(Derived):
    """Rearranges its source: free inside a kernel, and a PyTorch view outside."""


@dataclass(eq=False, kw_only=True)
class Reshape(View):
    pass


@dataclass(eq=False, kw_only=True)
class Expand(View):
    """Broadcasts unit axes and adds leading ones."""


@dataclass(eq=False, kw_only=True)
class Permute(View):
    order: tuple[int, ...]


@dataclass(eq=False, kw_only=True)
class Slice(View):
    axis: int
    start: Size
    step: int


@dataclass(eq=False, kw_only=True)
class Outcome(Derived):
    """Marks where an ATen operator ends, and gives the result its dtype."""

    operator: str


@dataclass(eq=False, kw_only=True)
class Reduce(Derived):
    """Keeps the reduced axes, with size one."""

    reduction: str
    axes: tuple[int, ...]
    partners: tuple[Reduce, ...] = ()
    """Itself and the others that one sweep should compute, even if it is split."""


@dataclass(eq=False, kw_only=True)
class Scan(Derived):
    """A running sum or product along one axis."""

    reduction: str
    axis: int
    backwards: bool = False


@dataclass(eq=False, kw_only=True)
class Flip(Derived):
    axis: int


@dataclass(frozen=True)
class Window:
    """Along one axis, result `i` meets the elements at `i * stride - padding + tap * dilation`."""

    taps: Size
    stride: int = 1
    padding: int = 0
    dilation: int = 1
    overhangs: bool = False
    """Whether the last window may reach past the end even without padding."""


@dataclass(eq=False, kw_only=True)
class Pool(Derived):
    """Reduces windows over the last axes. Weights, of shape (channels, *taps), make it a convolution."""

    reduction: str
    windows: tuple[Window, ...]
    weights: Value | None = None

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source, self.weights) if self.weights else (self.source,)


@dataclass(eq=False, kw_only=True)
class Gather(Derived):
    axis: int
    indices: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source, self.indices)


@dataclass(eq=False, kw_only=True)
class Combined(Value):
    parts: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.parts


@dataclass(eq=False, kw_only=True)
class Pointwise(Combined):
    """Its parts broadcast to its shape."""

    function: str


@dataclass(eq=False, kw_only=True)
class Concatenate(Combined):
    axis: int


@dataclass(eq=False, kw_only=True)
class Product(Combined):
    """For the tensor cores. Its parts, which must be in memory, are a left and a right operand.

    With the precision `halves` they are the high parts, and the two low parts follow.
    """

    precision: str


@dataclass(eq=False, kw_only=True)
class MatrixProduct(Product):
    """(..., M, K) by (..., K, N). With a share, a first axis deals K out in pieces of that length."""

    share: Size | None = None


@dataclass(eq=False, kw_only=True)
class Convolution(Product):
    """(N, *image, G, C) by (G, O, *taps, C) gives (N, G, O, *image), for G groups."""

    windows: tuple[Window, ...]
    transposed: bool


class Code(str):
    """An argument of a library call that is Python already, where a plain string would be quoted."""


DEVICE = Code("device")
"""Stands for the device that the task runs on."""


@dataclass(eq=False)
class Call:
    """What stays with PyTorch. Arguments are values, sizes, numbers, code, literals and lists of those."""

    function: str
    args: list[Any]
    kwargs: dict[str, Any] = field(default_factory=dict)
    results: Memory | list[Memory | None] | None = None
    """A list if it returns a tuple, with None for the unused items."""
    comment: str | None = None
    suffix: str = ""
    """Python that follows the call, such as a view of its result."""

    @property
    def is_product(self) -> bool:
        return self.function.startswith(("F.conv", "F.linear", "torch.addmm", "torch.matmul"))

    @property
    def operands(self) -> list[Value]:
        return values_in([*self.args, *self.kwargs.values()])


def values_in(argument: Any) -> list[Value]:
    if isinstance(argument, dict):
        return values_in(list(argument.values()))
    if isinstance(argument, list):
        return [value for item in argument for value in values_in(item)]
    return [argument] if isinstance(argument, Value) else []


def beneath_views(value: Value) -> Value:
    while isinstance(value, View):
        value = value.source
    return value


def needs_kernel(value: Value) -> bool:
    """Whether forward can have this tensor only by launching a kernel for it."""
    return not isinstance(value, Memory | View | Fill | Positions)
