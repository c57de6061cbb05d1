"""Copies a layer's methods into a task, with the imports, constants and functions that they use."""

import ast
import enum
import functools
import inspect
import logging
import re
import sys
import sysconfig
import textwrap
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from .capture_text import bracketed, literal

_BY_HAND = "Capture a smaller layer inside it, or write the task file yourself (see docs/formats.md)."
_DEEPEST_SETTINGS = 3


def cannot(cause: str, remedy: str = _BY_HAND) -> ValueError:
    return ValueError(f"This layer cannot be captured: {cause}. {remedy}")


class Code:
    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.folders: set[Path] = set()
        """Those of the engineer's project that the imports need."""
        self.mentioned: set[str] = set()
        """Every attribute name in the copied code. What it never mentions is left out of the task."""
        self.names: dict[str, Any] = {"torch": torch, "nn": nn}
        self._imports = {"import torch", "from torch import nn"}

    def imports(self) -> str:
        future, rest = (sorted(i for i in self._imports if ("__future__" in i) == f) for f in (True, False))
        rest.sort(key=lambda line: line.startswith("from"))
        return "\n\n".join("\n".join(lines) for lines in (future, rest) if lines)

    def copy(self, definition: Any) -> str:
        """The source of a function or class, without its indentation."""
        definition = inspect.unwrap(definition)
        try:
            source = _dedented(inspect.getsource(definition))
            tree = ast.parse(source).body[0]
        except (OSError, TypeError, SyntaxError):
            tree = None
        if not isinstance(tree, ast.FunctionDef | ast.ClassDef):
            name = getattr(definition, "__qualname__", type(definition).__name__)
            raise cannot(f"the source of {name} cannot be read", "Define it with def or class, in a file.")
        source = re.sub(r"\bsuper\(\w+, self\)", "super()", source)
        tree, scope = ast.parse(source).body[0], _scope(definition)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                self.mentioned.add(node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.mentioned.add(node.value)
        used, annotating = _free_names(tree)
        for name in sorted(used & scope.keys()):
            self._provide(name, scope[name], definition.__module__)
        if any(name not in self.names and name not in vars(sys.modules["builtins"]) for name in annotating):
            self._imports.add("from __future__ import annotations")
        return source.rstrip()

    def expression(self, value: Any, size: Callable[[int], str] = str, depth: int = 0) -> str | None:
        """Source that gives `value` again, as far as the copied code can tell; None if there is none."""
        if type(value) is int:
            return size(value)
        if text := literal(value):
            return text
        if type(value) in (tuple, list, torch.Size):
            items = [self.expression(item, size, depth) for item in value]
            return None if None in items else bracketed(type(value), list(map(str, items)))
        if type(value) is dict:
            pairs = [(literal(key), self.expression(item, size, depth)) for key, item in value.items()]
            return None if not all(map(all, pairs)) else "{" + ", ".join(map("%s: %s".__mod__, pairs)) + "}"
        if isinstance(value, enum.Enum):
            return f"{self.reference(type(value))}[{literal(value.name)}]"
        if isinstance(value, torch.device):
            return 'torch.device("cuda")'
        if isinstance(value, functools.partial):
            parts = [self.expression(item, size, depth) for item in (value.func, value.args, value.keywords)]
            call = "{}({}, *{}, **{})".format(self.reference(functools.partial), *parts)
            return None if None in parts else call
        if inspect.isclass(value) or (inspect.isroutine(value) and not inspect.ismethod(value)):
            return self.reference(value)
        if not hasattr(value, "__dict__") or callable(value) or isinstance(value, torch.Tensor):
            return None
        return self._settings(value, size, depth) if depth < _DEEPEST_SETTINGS else None

    def reference(self, value: Any) -> str | None:
        """The name of a function or class, which is imported or copied."""
        name: str = value.__name__
        for prefix, package in (("nn", nn), ("nn.functional", functional), ("torch", torch)):
            if getattr(package, name, None) is value:
                return f"{prefix}.{name}"
        if not name.isidentifier():
            return None
        self._provide(name, value, None)
        return name

    def _settings(self, value: Any, size: Callable[[int], str], depth: int) -> str | None:
        """An object such as a config is reduced to the attributes that are read."""
        fields = []
        for name in sorted(self.mentioned & set(dir(value)) - set(dir(object))):
            item = getattr(value, name, None)
            text = None if inspect.ismethod(item) else self.expression(item, size, depth + 1)
            if text and name.isidentifier():
                fields.append(f"{name}={text}")
        return f"{self.reference(types.SimpleNamespace)}({', '.join(fields)})" if fields else None

    def _provide(self, name: str, value: Any, user: str | None) -> None:
        if name in self.names:
            if self.names[name] is not value:
                raise cannot(f"its code uses two different things that are both called {name}")
            return
        self.names[name] = value
        if inspect.ismodule(value):
            self._import(value.__name__, None, name)
        elif isinstance(value, logging.Logger):
            self.definitions.append(f"{name} = {self.reference(logging.getLogger)}({literal(value.name)})")
        elif callable(value) and hasattr(value, "__name__") and not isinstance(value, nn.Module):
            self._provide_callable(name, value, user)
        elif text := self.expression(value):
            self.definitions.append(f"{name} = {text}")
        elif user and user != "__main__" and getattr(sys.modules.get(user), name, None) is value:
            self._import(user, name, name)
        else:
            raise cannot(
                f"its code uses the global {name}, a {type(value).__name__}",
                "Make that an attribute or buffer of the layer, or an argument of forward.",
            )

    def _provide_callable(self, name: str, value: Any, user: str | None) -> None:
        home, own_name = getattr(value, "__module__", None), value.__name__
        public = ["torch.nn.functional", "torch"] if str(home).startswith("torch") else []
        packages = [package for package in (*public, home) if package and package != "__main__"]
        package = next((p for p in packages if getattr(sys.modules.get(p), own_name, None) is value), None)
        # Plain functions beside the layer are copied too, so that whoever writes the kernel sees them.
        beside = home == user and inspect.isfunction(value) and not hasattr(value, "__wrapped__")
        if package and not beside:
            self._import(package, own_name, name)
        else:
            source = self.copy(value)
            self.definitions.append(source if own_name == name else f"{source}\n\n\n{name} = {own_name}")

    def _import(self, module: str, member: str | None, name: str) -> None:
        alias = "" if name == (member or module) else f" as {name}"
        self._imports.add(f"from {module} import {member}{alias}" if member else f"import {module}{alias}")
        if file := getattr(sys.modules.get(module.partition(".")[0]), "__file__", None):
            folder = Path(file).resolve().parents[1 if Path(file).stem == "__init__" else 0]
        elif paths := list(getattr(sys.modules.get(module.partition(".")[0]), "__path__", [])):
            folder = Path(paths[0]).resolve().parent
        else:
            return
        installed = folder.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
        if not installed and folder.name not in ("site-packages", "dist-packages"):
            self.folders.add(folder)


def _dedented(source: str) -> str:
    """Also where a comment or a string's line starts further left than the definition."""
    margin = source[: len(source) - len(source.lstrip())]
    return textwrap.dedent("".join(line.removeprefix(margin) for line in source.splitlines(keepends=True)))


def _scope(definition: Any) -> dict[str, Any]:
    if inspect.isclass(definition):
        return vars(sys.modules[definition.__module__])
    return {**definition.__globals__, **inspect.getclosurevars(definition).nonlocals}


def _free_names(tree: ast.AST) -> tuple[set[str], set[str]]:
    """Those that the code reads, and those in its signatures' annotations."""
    annotations = [
        getattr(node, "returns", None) or (node.annotation if isinstance(node, ast.arg) else None)
        for node in ast.walk(tree)
    ]
    annotating = {n for node in annotations if node for n in ast.walk(node) if isinstance(n, ast.Name)}
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in annotating]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    bound |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    defaults = [
        node.defaults + node.kw_defaults for node in ast.walk(tree) if isinstance(node, ast.arguments)
    ]
    bound -= {node.id for group in defaults for node in group if isinstance(node, ast.Name)}
    return {node.id for node in names} - bound, {node.id for node in annotating}
