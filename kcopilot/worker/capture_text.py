"""Names, literals and lines of a captured task."""

import builtins
import keyword
import math
import re
from typing import Any

import torch

WIDTH = 110
SMALLEST_NAMED = 16
"""Smaller sizes, such as a convolution's window, stay in the code."""


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"_{name}"


def literal(value: Any) -> str | None:
    """Source for a plain value, or None if it is not one."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:  # As from 1 / np.sqrt(width).
        value = value.item()
    if type(value) is float and not math.isfinite(value):
        return f'float("{value}")'
    if type(value) is str and re.fullmatch(r"[\w .-]*", value, re.ASCII):
        return f'"{value}"'
    if value is None or type(value) in (bool, int, float, str, bytes) or isinstance(value, torch.dtype):
        return repr(value)
    return None


def bracketed(kind: type, items: list[str]) -> str:
    joined = ", ".join(items)
    return f"[{joined}]" if kind is list else f"({joined}{',' * (len(items) == 1)})"


def wrapped(opening: str, items: list[str], closing: str, depth: int) -> str:
    """On one line if that fits, and otherwise an item a line."""
    margin = "    " * depth
    line = f"{margin}{opening}{', '.join(items)}{closing}"
    if len(line) <= WIDTH:
        return line
    return "\n".join([margin + opening, *(f"{margin}    {item}," for item in items), margin + closing])


class Sizes:
    """The task's top-level names, which workloads and `--set` override."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.taken = {*dir(builtins), "self", "Model", "WORKLOADS", "IMPORT_PATHS", "SimpleNamespace"}
        self._of_weights: dict[int, str] = {}

    def add(self, wish: str, value: Any) -> str:
        name = stem = identifier(wish)
        number = 1
        while name in self.taken or name in self.values:
            number += 1
            name = f"{stem}_{number}"
        self.values[name] = value
        return name

    def add_weight_size(self, wish: str, value: int) -> None:
        if value >= SMALLEST_NAMED and value not in self._of_weights:
            self._of_weights[value] = self.add(wish, value)

    def weight_size(self, value: int) -> str | None:
        return self._of_weights.get(value)
