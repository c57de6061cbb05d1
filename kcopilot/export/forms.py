"""Writes the test of whether a call is one that was verified.

Workloads that differ only in numbers share a form. A number that varies among them may take any value in
their range, as the evaluator's nearby shape does. Those that keep a distance or a ratio must do so.
"""

import itertools
import keyword
import re
from dataclasses import dataclass, field

from kcopilot.core.errors import UserError
from kcopilot.export.interface import Call, Interface, Parameter, Value, literal

TASK_MODULE = "kcopilot_task"


@dataclass
class Form:
    conditions: list[str] = field(default_factory=list)
    size_conditions: list[str] = field(default_factory=list)
    tensors: list[str] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    trained: list[bool] = field(default_factory=list)
    arguments: str = ""
    result: str = ""


class Forms:
    def __init__(self, interface: Interface, source: str) -> None:
        self.imports: dict[str, tuple[str, str]] = {}
        """The classes of results, by the name that the source uses."""
        self.replays_graphs = bool(re.search(r"CUDAGraph|make_graphed_callables|reduce-overhead", source))
        """Such kernels keep a graph and its memory for each size, so only the workloads' own are let in."""
        self._parameters = _parameters(interface)
        groups: dict[str, list[tuple[Form, dict[str, float]]]] = {}
        for call in interface.calls:
            form, numbers = self._read(call)
            groups.setdefault(repr(form), []).append((form, numbers))
        self.forms = [group[0][0] for group in groups.values()]
        for form, group in zip(self.forms, groups.values(), strict=True):
            columns = {name: [numbers[name] for _, numbers in group] for name in group[0][1]}
            form.size_conditions = _size_conditions(columns, form.floats, self.replays_graphs)

    @property
    def signature(self) -> str:
        """Like forward's, so that an argument may come by position or by name, and it takes any call."""
        declared = {p.name: f"{p.name}={_default(p)}" for p in self._parameters}
        positional = [declared.pop(p.name) for p in self._parameters if not p.by_keyword_only]
        return ", ".join([*positional, "*_more", *declared.values(), "**_others"])

    def _read(self, call: Call) -> tuple[Form, dict[str, float]]:
        form, numbers = Form(), dict[str, float]()
        names = [parameter.name for parameter in self._parameters][: len(call.args)]
        args = [_argument(value, name, form, numbers) for name, value in zip(names, call.args, strict=True)]
        kwargs = [f"{name!r}: {_argument(value, name, form, numbers)}" for name, value in call.kwargs.items()]
        for parameter in self._parameters:
            if parameter.name not in (*names, *call.kwargs):
                default = parameter.default if _default(parameter) != "..." else None
                form.conditions.append(_equals(parameter.name, default))
        if not form.tensors:
            raise UserError("The task's forward takes no tensor, so it cannot be exported.", "Pass it one.")
        form.arguments = f"([{', '.join(args)}], {{{', '.join(kwargs)}}})"
        form.result = self._result(call.result, itertools.count())
        return form, numbers

    def _result(self, value: Value, places: "itertools.count[int]") -> str:
        """The tensors come as the evaluator orders them: depth first, and a mapping's by key."""
        if value.kind == "tensor":
            return f"tensors[{next(places)}]"
        if source := value.source:
            return source
        module, name = value.origin
        if value.kind == "other" or "<locals>" in name:
            raise _unsupported(f"returns a {name}")
        order = sorted(range(len(value.items)), key=lambda i: str(value.keys[i]) if value.keys else i)
        items = {index: self._result(value.items[index], places) for index in order}
        plain = value.holding([items[index] for index in sorted(items)])
        if value.kind in ("tuple", "list", "dict"):
            return plain
        alias = "_" + "".join(c if c.isalnum() else "_" for c in name)
        self.imports[alias] = (".original" if module == TASK_MODULE else module, name)
        return f"{alias}({ {'namedtuple': '*', 'struct': '', 'record': '**'}[value.kind] }{plain})"


def _parameters(interface: Interface) -> list[Parameter]:
    """With one for each argument that forward takes through `*args` or `**kwargs`."""
    positional = [parameter for parameter in interface.parameters if not parameter.by_keyword_only]
    most = max(len(call.args) for call in interface.calls)
    positional += [Parameter(name=f"_argument{index}") for index in range(len(positional), most)]
    named = {parameter.name: parameter for parameter in [*positional, *interface.parameters]}
    for name in (name for call in interface.calls for name in call.kwargs):
        if not name.isidentifier() or keyword.iskeyword(name):
            raise _unsupported(f"takes the keyword {name!r}")
        named.setdefault(name, Parameter(name=name, by_keyword_only=True))
    if hidden := named.keys() & {
        "torch",
        "type",
        "len",
        "isinstance",
        "tuple",
        "list",
        "dict",
        "int",
        "float",
    }:
        raise UserError(f"forward's argument {min(hidden)} hides a name that an export needs.", "Rename it.")
    return list(named.values())


def _default(parameter: Parameter) -> str:
    default = parameter.default
    return default.source or "..." if default and default.kind in ("plain", "dtype") else "..."


def _equals(name: str, value: Value | None) -> str:
    if value is None:
        return f"{name} is ..."
    if value.kind == "dtype" or value.value is None or isinstance(value.value, bool):
        return f"{name} is {value.source}"
    return f"isinstance({name}, {type(value.value).__name__}) and {name} == {value.source}"


def _argument(value: Value, name: str, form: Form, numbers: dict[str, float]) -> str:
    """Adds what to ask of the argument, and returns the source that puts it together again."""
    if value.kind == "tensor":
        form.conditions.append(f"_is_tensor({name}, torch.{value.dtype}, {len(value.shape)})")
        form.conditions += [f"{name}.is_contiguous()"] * (value.strides is None)
        numbers |= {f"{name}.shape[{axis}]": size for axis, size in enumerate(value.shape)}
        numbers |= {f"{name}.stride({axis})": step for axis, step in enumerate(value.strides or [])}
        form.tensors.append(name)
        form.trained.append(value.trained)
        return f"tensors[{len(form.tensors) - 1}]"
    if isinstance(value.value, int | float) and not isinstance(value.value, bool):
        kind, found = ("floats", form.floats) if type(value.value) is float else ("integers", form.integers)
        form.conditions.append(f"isinstance({name}, {type(value.value).__name__})")
        numbers[name] = value.value
        found.append(name)
        return f"{kind}[{len(found) - 1}]"
    if value.kind in ("plain", "dtype"):
        form.conditions.append(_equals(name, value))
        return str(value.source)
    if value.kind not in ("tuple", "list", "dict"):
        raise _unsupported(f"takes a {value.origin[1]} as {name}")
    keys = value.keys if value.kind == "dict" else list(range(len(value.items)))
    kinds = "dict" if value.kind == "dict" else "(tuple, list)"
    form.conditions.append(f"isinstance({name}, {kinds}) and len({name}) == {len(keys)}")
    form.conditions += [f"{key!r} in {name}" for key in value.keys]
    parts = zip(keys, value.items, strict=True)
    return value.holding([_argument(item, f"{name}[{key!r}]", form, numbers) for key, item in parts])


def _size_conditions(columns: dict[str, list[float]], floats: list[str], exact: bool) -> list[str]:
    conditions, free = [], dict[str, list[float]]()
    for name, values in columns.items():
        if len(set(values)) == 1:
            conditions.append(f"{name} == {literal(values[0])}")
        elif name in floats:
            conditions.append(_among(name, values))
        else:
            allowed = _among(name, values) if exact else f"{min(values)} <= {name} <= {max(values)}"
            conditions.append(_tie(name, values, free) or allowed)
            free[name] = values
    return conditions


def _tie(name: str, values: list[float], earlier: dict[str, list[float]]) -> str | None:
    for other, theirs in earlier.items():
        pairs = list(zip(values, theirs, strict=True))
        if len(distances := {own - their for own, their in pairs}) == 1:
            distance = distances.pop()
            return f"{name} == {other}" + (f" {'-+'[distance > 0]} {abs(distance)}" if distance else "")
        for left, right, both in ((name, other, pairs), (other, name, [pair[::-1] for pair in pairs])):
            if all(their and not own % their for own, their in both) and len({a // b for a, b in both}) == 1:
                return f"{left} == {both[0][0] // both[0][1]} * {right}"
    if ".stride(" in name:
        for (first, ones), (second, twos) in itertools.combinations(earlier.items(), 2):
            products = [one * two for one, two in zip(ones, twos, strict=True)]
            if all(products) and values == [values[0] // products[0] * product for product in products]:
                return f"{name} == {values[0] // products[0]} * {first} * {second}"
        # Nothing explains it, so only what was seen will do.
        return _among(name, values)
    return None


def _among(name: str, values: list[float]) -> str:
    return f"{name} in ({', '.join(map(literal, sorted(set(values))))})"


def _unsupported(what: str) -> UserError:
    return UserError(
        f"The task's forward {what}, which an export cannot check or rebuild.",
        "Use tensors, numbers and strings, in tuples, lists and dicts.",
    )
