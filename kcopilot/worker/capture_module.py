"""Writes classes that rebuild a layer. Its constructor's arguments are gone, so they set what it holds."""

import functools
import inspect
import keyword
import re
import textwrap
from typing import Any

import torch
from torch import nn
from torch.nn.utils import parametrize

from .capture_code import Code, cannot
from .capture_tensors import Layout, layout_of, tensor_source, values_like
from .capture_text import Sizes, identifier, literal, wrapped

_INTERNAL = frozenset([*vars(nn.Module()), "_verified_kinds"])
_LISTS, _NAMED_DIFFERENTLY = (nn.Sequential, nn.ModuleList), {"bias": "in_proj_bias", "add_bias_kv": "bias_k"}
_HANDS_ON_SELF = re.compile(r"\bself\b(?!\.)|^@(?!torch\.|property|staticmethod)", re.MULTILINE)
"""A function or decorator that gets the layer may read any attribute."""


def _is_stock(kind: type) -> bool:
    return kind.__module__.startswith("torch.nn.modules.")


def _is_written(kind: type) -> bool:
    """By the engineer: an export's `swap` adds classes to a layer too."""
    return kind is not object and not _is_stock(kind) and "_is_drop_in" not in vars(kind)


def _attributes(module: nn.Module) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if name not in _INTERNAL}


def _summary(module: nn.Module) -> Any:
    """What two layers of one class must share to be the same but for their weights' values."""
    settings = [
        {name: value for name, value in _attributes(part).items() if not name.startswith("_")}
        for part in module.modules()
    ]
    return settings, {name: (t.shape, t.dtype, t.is_contiguous()) for name, t in module.state_dict().items()}


class Rebuilder:
    def __init__(self, module: nn.Module, code: Code, sizes: Sizes) -> None:
        self._root, self._code, self._sizes = module, code, sizes
        self._methods: dict[type, dict[str, str]] = {}
        """The copied members of each of the engineer's classes."""
        self._written: dict[str, str] = {}
        """Each class's name by its source."""

    def classes(self) -> tuple[list[str], list[str]]:
        """Their source, with `Model` last, and the arguments of its constructor."""
        for path, part in self._root.named_modules():
            self._require_plain(path, part)
        self._copy_methods()
        self._sizes.taken |= self._code.names.keys()
        self._name_sizes()
        _, arguments = self._class(self._root, "Model")
        return [text.replace("\0", name, 1) for text, name in self._written.items()], arguments

    def _require_plain(self, path: str, part: nn.Module) -> None:
        hooked = path and (part._forward_hooks or part._forward_pre_hooks)
        if hooked or parametrize.is_parametrized(part) or "forward" in vars(part):
            raise cannot(
                f"{path or 'it'} has hooks, a parametrisation or a replaced forward", "Remove those first."
            )
        if isinstance(part, torch.jit.ScriptModule):
            raise cannot(f"{path or 'it'} is TorchScript", "Capture the layer before it is scripted.")

    def _copy_methods(self) -> None:
        """`forward`, and whatever the code copied so far mentions, until nothing is added."""
        kinds = {type(part): None for part in self._root.modules()}
        own = {k: None for kind in kinds for k in kind.__mro__ if _is_written(k)}
        self._methods = {kind: {} for kind in own}
        self._code.mentioned.add("forward")
        seen = 0
        while seen < (seen := len(self._code.mentioned)):
            for kind in kinds:
                for name in sorted(self._code.mentioned - {"__init__"}):
                    for owner in (k for k in kind.__mro__ if k in own and name in vars(k)):
                        members = self._methods[owner]
                        if name not in members and (name == "forward" or name not in vars(nn.Module)):
                            members[name] = self._member(name, vars(owner)[name])
                        if "super()" not in "".join(members.values()):
                            break

    def _member(self, name: str, member: Any) -> str:
        member = member.func if isinstance(member, functools.cached_property) else member
        function = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        if inspect.isfunction(function):
            source = self._code.copy(function)
            alias = inspect.unwrap(function).__name__
            return source if alias == name else f"{source}\n\n{name} = {alias}"
        value = None if name.startswith("__") else self._code.expression(member)
        return f"{name} = {value}" if value else ""

    def _name_sizes(self) -> None:
        dimensions = [size for tensor in self._root.state_dict().values() for size in tensor.shape]
        for part in self._root.modules():
            for name, value in _attributes(part).items():
                if type(value) is int and value in dimensions:
                    self._sizes.add_weight_size(name, value)
        for size in dimensions:
            self._sizes.add_weight_size("width", size)

    def _size(self, value: int) -> str:
        return self._sizes.weight_size(value) or str(value)

    def _layer(self, module: nn.Module) -> str:
        """An expression that builds it."""
        kind, children = type(module), module._modules
        if kind in _LISTS and list(children) == list(map(str, range(len(children)))):
            layers = ", ".join(map(self._child, children.values()))
            return f"nn.Sequential({layers})" if kind is nn.Sequential else f"nn.ModuleList([{layers}])"
        if _is_stock(kind) and (call := self._constructor_call(module)):
            return call
        name, arguments = self._class(module, identifier(kind.__name__))
        return f"{name}({', '.join(arguments)})"

    def _child(self, module: nn.Module | None) -> str:
        return "None" if module is None else self._layer(module)

    def _constructor_call(self, module: nn.Module) -> str | None:
        """PyTorch's layers keep their arguments as attributes. The call is tried, to be sure of it."""
        kind = nn.RNNBase if isinstance(module, nn.RNNBase) else type(module)
        positional, keywords = [], {}
        for name, parameter in inspect.signature(kind).parameters.items():
            value = getattr(
                module, name, getattr(module, _NAMED_DIFFERENTLY.get(name, name), parameter.default)
            )
            if name in _NAMED_DIFFERENTLY and not isinstance(value, bool):
                value = value is not None
            if name in ("mode", "device", "dtype") and (name != "mode" or kind is nn.RNNBase):
                continue
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if isinstance(value, torch.Tensor | nn.Module):
                return None
            if parameter.default is parameter.empty:
                positional.append(value)
            elif value != parameter.default and not (
                type(value) is tuple and {*value} == {parameter.default}
            ):
                keywords[name] = value
        dtype = next((t.dtype for t in module.state_dict().values() if t.is_floating_point()), torch.float32)
        keywords |= {"dtype": dtype} if dtype != torch.float32 else {}
        try:
            with torch.device("meta"):
                if _summary(type(module)(*positional, **keywords)) != _summary(module):
                    return None
        except Exception:
            return None
        arguments = [self._code.expression(value, self._size) for value in positional]
        arguments += [f"{key}={self._code.expression(value, self._size)}" for key, value in keywords.items()]
        return f"{self._code.reference(type(module))}({', '.join(map(str, arguments))})"

    def _class(self, module: nn.Module, wish: str) -> tuple[str, list[str]]:
        kinds = [kind for kind in type(module).__mro__ if self._methods.get(kind)]
        stock = next(kind for kind in type(module).__mro__ if _is_stock(kind) and issubclass(kind, nn.Module))
        base = str(self._code.reference(stock))
        members: dict[str, str] = {}
        for kind in reversed(kinds):
            if members and "super()" in "".join(self._methods[kind].values()):
                base, members = self._define(f"{wish}Base", base, list(members.values())), {}
            members |= self._methods[kind]
        # A recurrent layer has private state that only its own constructor can make.
        if (
            type(module) is stock
            and issubclass(stock, nn.RNNBase)
            and (call := self._constructor_call(module))
        ):
            body = [f"super().__init__({call.partition('(')[2]}"]
        else:
            body = ["super().__init__()" if stock is nn.Module else "nn.Module.__init__(self)"]
            body += self._contents(module, "".join(members.values()), everything=stock is not nn.Module)
        words = set(re.findall(r"(?<![\w.\"])\w+\b(?!=)", "\n".join(body)))
        arguments = [name for name in self._sizes.values if name in words]
        constructor = wrapped("def __init__(", ["self", *arguments], "):", 0)
        constructor += "\n" + textwrap.indent("\n".join(body), "    ")
        if module is self._root and "forward" not in members:
            members["forward"] = _forwarding(module)
        return self._define(wish, base, [constructor, *members.values()], module is self._root), arguments

    def _define(self, wish: str, base: str, members: list[str], is_root: bool = False) -> str:
        text = f"class \0({base}):\n" + textwrap.indent("\n\n".join(filter(None, members)) or "pass", "    ")
        name = wish
        while not is_root and name in (*self._written.values(), *self._sizes.taken, *self._sizes.values):
            name += "_"
        return self._written.setdefault(text, name)

    def _contents(self, module: nn.Module, methods: str, everything: bool) -> list[str]:
        everything |= bool(_HANDS_ON_SELF.search(re.sub(r"def \w+\(\s*self", "", methods)))
        lines = []
        for name, value in _attributes(module).items():
            if isinstance(value, torch.Tensor):
                lines.append(_assignment(name, self._tensor(value)))
            elif everything or name in self._code.mentioned:
                if source := self._code.expression(value, self._size):
                    lines.append(_assignment(name, source))
                elif re.search(rf"\bself\.{re.escape(name)}\b", methods):
                    raise cannot(f"{type(module).__name__}.{name} is a {type(value).__name__}")
        for name, weight in module._parameters.items():
            frozen = "" if weight is None or weight.requires_grad else ", requires_grad=False"
            source = "None" if weight is None else f"nn.Parameter({self._tensor(weight)}{frozen})"
            lines.append(_assignment(name, source))
        for name, buffer in module._buffers.items():
            source = "None" if buffer is None else self._tensor(buffer)
            passing = ["persistent=False"] * (name in module._non_persistent_buffers_set)
            lines.append(wrapped("self.register_buffer(", [str(literal(name)), source, *passing], ")", 0))
        return lines + [_assignment(name, self._child(child)) for name, child in module._modules.items()]

    def _tensor(self, tensor: torch.Tensor) -> str:
        dense = Layout(tensor.dtype, layout_of(tensor)[0].order, (), (), 1)
        values = values_like(tensor, "parameter" if isinstance(tensor, nn.Parameter) else "buffer")
        return tensor_source(values, dense, list(map(self._size, tensor.shape)))


def _assignment(name: str, source: str) -> str:
    plain = name.isidentifier() and not keyword.iskeyword(name)
    return f"self.{name} = {source}" if plain else f"setattr(self, {literal(name)}, {source})"


def _forwarding(module: nn.Module) -> str:
    """A task shows its forward's arguments, even where the method is PyTorch's."""
    parameters = inspect.signature(module.forward).parameters.values()
    if any(p.kind is not p.POSITIONAL_OR_KEYWORD for p in parameters):
        return ""
    declared = [p.name if p.default is p.empty else f"{p.name}={literal(p.default)}" for p in parameters]
    passed = ", ".join(p.name for p in parameters)
    return f"def forward({', '.join(['self', *declared])}):\n    return super().forward({passed})"
