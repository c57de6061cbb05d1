"""Records the calls of a layer, and writes them as `get_inputs` and `WORKLOADS`."""

import inspect
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from .capture_code import cannot
from .capture_tensors import drawn_like, layout_of, tensor_source, values_like
from .capture_text import SMALLEST_NAMED, Sizes, bracketed, identifier, literal, wrapped
from .outputs import canonical
from .tasks import tensors_in

MOST_WORKLOADS = 8
_AXES = {2: ("rows", "columns"), 3: ("batch", "seq_len", "features")}

Numbers = tuple[int | float, ...]
"""All that may differ between the workloads of one task: tensor sizes and numeric arguments."""


def forms_of(structure: Any) -> list[tuple[Any, ...]]:
    return [(tensor.shape, tensor.dtype) for tensor in tensors_in(canonical(structure))]


@dataclass
class Calls:
    """Those that differ only in their numbers."""

    forms: dict[str, Any]
    """Each argument's, by name."""
    positional: int
    values: list[str]
    """For each tensor in turn, from the first call, or from the first that broke its pattern."""
    trained: set[int] = field(default_factory=set)
    """The tensors that required a gradient in any call."""
    counts: Counter[Numbers] = field(default_factory=Counter)
    outputs_at: dict[Numbers, list[tuple[Any, ...]]] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return self.counts.total()

    @property
    def outputs(self) -> list[tuple[Any, ...]] | None:
        """Those at the task's default sizes."""
        return self.outputs_at.get(self._kept().most_common(1)[0][0])

    def write(self, sizes: Sizes) -> tuple[list[str], str]:
        """The input functions, and the assignment of WORKLOADS."""
        kept = self._kept()
        rows = [numbers for numbers, _ in kept.most_common()]
        columns = iter(zip(*rows, strict=True))
        # Where none is marked, every floating input gets a gradient.
        marked = self.trained if len(self.trained) < len(self.values) else set()
        steps = [(values, ".requires_grad_()" * (n in marked)) for n, values in enumerate(self.values)]
        writer = _Writer(sizes, columns, iter(steps))
        arguments = {name: writer.source(form, name) for name, form in self.forms.items()}
        sources = list(arguments.values())
        functions = [f"def get_inputs():\n{wrapped('return [', sources[: self.positional], ']', 1)}"]
        if keywords := [f"{literal(name)}: {arguments[name]}" for name in list(arguments)[self.positional :]]:
            functions.append(f"def get_keyword_inputs():\n{wrapped('return {', keywords, '}', 1)}")
        lines: list[str] = []
        for row in sorted(range(len(rows)), key=rows.__getitem__):
            own = {name: column[row] for column, name in writer.named.items() if len(set(column)) > 1}
            overrides = ", ".join(f'"{name}": {value!r}' for name, value in own.items())
            label = _label(own, len(lines) + 1)
            lines.append(f'    {{"name": "{label}", "weight": {kept[rows[row]]}, "sizes": {{{overrides}}}}},')
        return functions, "\n".join(["WORKLOADS = [", *lines, "]"])

    def _kept(self) -> Counter[Numbers]:
        """The smallest, the largest and the commonest. Each of the rest counts for the nearest of those."""
        ranked = [min(self.counts, key=_volume), max(self.counts, key=_volume)]
        ranked += [numbers for numbers, _ in self.counts.most_common()]
        chosen = list(dict.fromkeys(ranked))[:MOST_WORKLOADS]
        kept = Counter[Numbers]()
        for numbers, count in self.counts.items():
            nearest = min(
                chosen, key=lambda other: (other != numbers, abs(_volume(other) - _volume(numbers)))
            )
            kept[nearest] += count
        return kept


def _label(sizes: dict[str, int | float], number: int) -> str:
    whole = [f"{name[:10]}{value}" for name, value in sizes.items() if type(value) is int]
    label = "_".join(whole[:2]) or "captured"
    return label if len(label) <= 40 and len(sizes) == len(whole) <= 2 else f"{label[:36]}_{number}"


def _volume(numbers: Numbers) -> float:
    return sum(math.log1p(abs(number)) for number in numbers)


@dataclass
class _Writer:
    sizes: Sizes
    columns: Iterator[Numbers]
    """Each number in turn, across the workloads. The commonest workload is first."""
    values: Iterator[tuple[str, str]]
    named: dict[Numbers, str] = field(default_factory=dict)

    def source(self, form: Any, name: str) -> str:
        kind, detail = form
        if kind is torch.Tensor:
            rank = len(detail.order)
            wishes = [*_AXES.get(rank, ("batch", *(f"{name}_dim{d}" for d in range(1, rank))))][:rank]
            wishes += [f"{name}_stride"] * len(detail.padded)
            values, last_step = next(self.values)
            return tensor_source(values, detail, [self._size(wish) for wish in wishes], last_step)
        if kind in (int, float):
            column = next(self.columns)
            return self._name(column, name) if len(set(column)) > 1 else repr(column[0])
        if kind is dict:
            return "{" + ", ".join(f"{key}: {self.source(item, key[1:-1])}" for key, item in detail) + "}"
        if kind in (tuple, list):
            return bracketed(kind, [self.source(item, name) for item in detail])
        return str(detail)

    def _size(self, wish: str) -> str:
        column = next(self.columns)
        if len(set(column)) == 1:
            if known := self.sizes.weight_size(int(column[0])):
                return known
            if column[0] < SMALLEST_NAMED and (wish != "batch" or column[0] == 1):
                return str(column[0])
        return self._name(column, wish)

    def _name(self, column: Numbers, wish: str) -> str:
        if column not in self.named:
            self.named[column] = self.sizes.add(wish, column[0])
        return self.named[column]


class Recording:
    """The hooks never raise: a fault waits until the engineer's own code has finished."""

    def __init__(self) -> None:
        self.count = 0
        self._groups: dict[Hashable, Calls] = {}
        self._latest: tuple[Calls, Numbers] | None = None
        self._fault: ValueError | None = None

    def before(self, module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.count += 1
        self._latest = None
        try:
            self._record(module, args, kwargs)
        except ValueError as fault:
            self._fault = fault

    def after(self, module: nn.Module, args: Any, output: Any) -> None:
        if self._latest:
            calls, numbers = self._latest
            calls.outputs_at[numbers] = forms_of(output)

    def commonest(self) -> Calls:
        if not self._groups:
            raise self._fault or cannot(
                "it was not called inside the block",
                "Run the model there, uncompiled, and call the layer as layer(x), not layer.forward(x).",
            )
        return max(self._groups.values(), key=lambda calls: calls.count)

    def _record(self, module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        names = [*inspect.signature(module.forward).parameters]
        names = names if len(names) >= len(args) else [f"argument{n}" for n in range(len(args))]
        numbers: list[int | float] = []
        tensors: list[torch.Tensor] = []
        arguments = [*zip(names, args, strict=False), *sorted(kwargs.items())]
        forms = {name: _form(value, name, numbers, tensors) for name, value in arguments}
        if not tensors:
            raise cannot("it was called without a tensor")
        if tensors[0].device.type != "meta" and torch.is_autocast_enabled(tensors[0].device.type):
            raise cannot(
                "it ran under autocast, which a task cannot repeat",
                "Cast the model, as with model.to(torch.bfloat16), and run it without autocast.",
            )
        key = (len(args), *forms.items())
        if key not in self._groups:
            self._groups[key] = Calls(forms, len(args), list(map(values_like, tensors)))
        calls = self._groups[key]
        for index, tensor in enumerate(tensors):
            # A kernel may assume values that are not drawn, so they must hold for every call.
            if "rand" not in calls.values[index] and values_like(tensor) != calls.values[index]:
                calls.values[index] = drawn_like(tensor)
        self._latest = calls, tuple(numbers)
        calls.counts[tuple(numbers)] += 1
        calls.trained |= {index for index, tensor in enumerate(tensors) if tensor.requires_grad}


def _form(value: Any, name: str, numbers: list[int | float], tensors: list[torch.Tensor]) -> Hashable:
    """What must be alike between workloads. The rest goes into `numbers`."""
    if isinstance(value, torch.Tensor):
        layout, sizes = layout_of(value)
        numbers += sizes
        tensors.append(value)
        return torch.Tensor, layout
    if type(value) in (int, float) and math.isfinite(value):
        numbers.append(value)
        return (int if type(value) is int else float), None
    if isinstance(value, tuple | list) and not hasattr(value, "_fields"):
        kind = list if isinstance(value, list) else tuple
        return kind, tuple(_form(item, name, numbers, tensors) for item in value)
    if type(value) is dict and all(type(key) is str for key in value):
        return dict, tuple((literal(key), _form(item, name, numbers, tensors)) for key, item in value.items())
    if text := literal(value):
        return None, text
    raise cannot(
        f"its argument {identifier(name)} holds a {type(value).__name__}",
        "Pass tensors, numbers, strings and tuples, lists or dicts of them, or capture a layer inside it.",
    )
