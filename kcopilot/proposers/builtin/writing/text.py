"""Names, literals and layout of generated code."""

import ast
import builtins
import keyword
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from kcopilot.core.python_syntax import parse_expression

WIDTH = 100
INDENT = "    "
IMPORTED = frozenset({"F", "libdevice", "math", "tl", "torch", "triton"})


class Names:
    """Hands out distinct identifiers. Suggestions may come from the task, so they are cleaned."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {*taken, *IMPORTED, *keyword.kwlist, *dir(builtins), "self"}
        self.given: set[str] = set()

    def fresh(self, suggestion: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", suggestion)[:40].strip("_") or "value"
        stem = f"layer_{stem}" if stem[0].isdigit() else stem
        name, count = stem, 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        self.given.add(name)
        return name


def literal(value: object) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


@lru_cache(maxsize=2**14)
def tidy(expression: str) -> str:
    """Drops needless parentheses, which lets the writers add them freely."""
    text = ast.unparse(parse_expression(expression))
    return re.sub(r"(\bfloat\(|input_precision=)'([\w-]+)'", r'\1"\2"', text)


def call(head: str, arguments: Sequence[str], tail: str = "", depth: int = 0) -> list[str]:
    """`head(arguments)tail` on one line if it fits at that depth, and otherwise as a formatter would."""
    room, joined = WIDTH - depth * len(INDENT), ", ".join(arguments)
    if len(line := f"{head}({joined}){tail}") <= room:
        return [line]
    inside = [joined]
    if len(INDENT + joined) > room:
        inside = [line for argument in arguments for line in _argument(argument, depth + 1)]
    return [f"{head}(", *indented(inside), f"){tail}"]


def _argument(code: str, depth: int) -> list[str]:
    """With its comma. A tuple or a call that is too long is broken in turn."""
    name, value = re.fullmatch(r"(\w+=(?!=))?(.*)", code, re.DOTALL).groups("")  # type: ignore[union-attr]
    if len(code) >= WIDTH - depth * len(INDENT):
        match parse_expression(value):
            case ast.Tuple([_, _, *_] as items):
                return call(name, [tidy(ast.unparse(item)) for item in items], ",", depth)
            case ast.Call(ast.Name(function), items, []):
                return call(name + function, [tidy(ast.unparse(item)) for item in items], ",", depth)
    return [f"{code},"]


def assignment(target: str, code: str, depth: int) -> list[str]:
    """`target` includes the sign, as in `total +=`."""
    code = tidy(code)
    if len(line := f"{target} {code}") <= WIDTH - depth * len(INDENT):
        return [line]
    match parse_expression(code):
        case ast.Call(function, arguments, keywords):
            items = [tidy(ast.unparse(argument)) for argument in arguments]
            items += [tidy(f"f({ast.unparse(keyword)})")[2:-1] for keyword in keywords]
            return call(f"{target} {ast.unparse(function)}", items, "", depth)
    return [f"{target} (", *indented(_terms(code, WIDTH - (depth + 1) * len(INDENT))), ")"]


def _terms(code: str, room: int) -> list[str]:
    """A line for each term of a sum, or factor of a product, that is too long for one."""
    match parse_expression(code):
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as sign) if len(code) > room:
            first = tidy(ast.unparse(left))
            is_chain = isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult) == isinstance(
                sign, ast.Mult
            )
            if code.startswith(first):
                return [*(_terms(first, 0) if is_chain else [first]), code[len(first) + 1 :]]
    return [code]


def indented(lines: Iterable[str]) -> list[str]:
    return [INDENT + line if line else "" for line in lines]


def listing(items: Iterable[str]) -> str:
    """`a, b and c`, without repeats."""
    *first, last = list(dict.fromkeys(items)) or ["a copy"]
    return f"{', '.join(first)} and {last}" if first else last
