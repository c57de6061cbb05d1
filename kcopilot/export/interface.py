"""How a task's model is called, as the worker describes it."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field

from kcopilot.core.record import Record

Name = Annotated[str, Field(pattern=r"^\w+$")]


class Value(Record):
    """An argument or result, or a part of one."""

    kind: Literal[
        "tensor", "plain", "dtype", "tuple", "list", "dict", "namedtuple", "struct", "record", "other"
    ]
    value: bool | int | float | str | None = None
    dtype: Name | None = None
    shape: list[int] = []
    strides: list[int] | None = None
    """None for a contiguous tensor."""
    trained: bool = False
    """Whether its gradient is checked."""
    items: list["Value"] = []
    keys: list[str | int] = []
    origin: tuple[str, str] = ("", "")
    """The module and name of its class."""

    @property
    def source(self) -> str | None:
        """None unless it is a literal."""
        if self.kind in ("plain", "dtype"):
            return f"torch.{self.dtype}" if self.dtype else literal(self.value)
        items = [item.source for item in self.items]
        if self.kind not in ("tuple", "list", "dict") or None in items:
            return None
        return self.holding(list(map(str, items)))

    def holding(self, items: list[str]) -> str:
        """Source for a plain container of this kind."""
        if self.kind in ("dict", "record"):
            return (
                "{" + ", ".join(f"{key!r}: {item}" for key, item in zip(self.keys, items, strict=True)) + "}"
            )
        joined = ", ".join(items)
        return f"[{joined}]" if self.kind == "list" else f"({joined}{',' * (len(items) == 1)})"


class Parameter(Record):
    name: Name
    by_keyword_only: bool = False
    default: Value | None = None


class Call(Record):
    args: list[Value]
    kwargs: dict[str, Value]
    result: Value


class Interface(Record):
    parameters: list[Parameter]
    """Those of forward that have a name."""
    init_inputs: list[Value]
    calls: list[Call]
    """One for each workload."""
    has_weights: bool
    trained: list[str]
    """The parameters whose gradients are checked."""
    stores: list[str]
    """The attributes and buffers that a call changes, but for those of PyTorch's own layers."""
    writes_in_place: bool
    traceable: bool


def literal(value: Any) -> str:
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)
