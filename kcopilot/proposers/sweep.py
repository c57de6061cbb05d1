"""Finds the launch parameters of a Triton candidate, and rewrites its source with other values.

Only the numbers change, so comments and layout survive. Whether a variant is still right is for the
evaluator to say.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

from kcopilot.core.python_syntax import parse_module

_BLOCK_NAME = re.compile(r"BLOCK|TILE|CHUNK|ROWS|GROUP|^B_?[MNK]$", re.IGNORECASE)
_BLOCKS = tuple(2**power for power in range(15))
# The values that an option may take, and Triton's default.
_OPTIONS = {"num_warps": ((1, 2, 4, 8, 16, 32), 4), "num_stages": ((1, 2, 3, 4, 5, 6), 3)}


@dataclass(frozen=True)
class Site:
    """A span of the source's bytes, to be replaced by `before` and the value plus `offset`."""

    start: int
    end: int
    before: str = ""
    offset: int = 0


@dataclass(frozen=True)
class Knob:
    kernel: str
    parameter: str
    value: int
    scale: tuple[int, ...]
    sites: frozenset[Site]

    @property
    def name(self) -> str:
        return f"{self.kernel}.{self.parameter}"

    def around(self, value: int) -> list[int]:
        """The next value up, and the next down."""
        at = self.scale.index(value)
        return [self.scale[index] for index in (at + 1, at - 1) if 0 <= index < len(self.scale)]


@lru_cache(maxsize=1024)
def find_knobs(source: str) -> tuple[Knob, ...]:
    """In source order. Kernels under `triton.autotune` have none: they tune themselves."""
    if "triton" not in source:
        return ()
    try:
        return _Reader(source).knobs()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


def rewrite(source: str, values: Mapping[str, int]) -> str:
    """With these values, by the knobs' names."""
    data = source.encode()
    edits = [(s, values[knob.name]) for knob in find_knobs(source) if knob.name in values for s in knob.sites]
    for site, value in sorted(edits, key=lambda edit: (edit[0].start, edit[0].before), reverse=True):
        data = data[: site.start] + f"{site.before}{value + site.offset}".encode() + data[site.end :]
    return data.decode()


class _Reader:
    def __init__(self, source: str) -> None:
        self._data = source.encode()
        self._starts = [0, *accumulate(map(len, self._data.splitlines(keepends=True)))]
        self._module = parse_module(source)
        self._functions = [node for node in ast.walk(self._module) if isinstance(node, ast.FunctionDef)]

    def knobs(self) -> tuple[Knob, ...]:
        kernels = {function.name: function for function in self._functions if _is_plain_kernel(function)}
        found: dict[str, Knob] = {}
        for host in self._functions:
            for call in ast.walk(host):
                match call:
                    case ast.Call(func=ast.Subscript(value=ast.Name(id=name), slice=grid)) if name in kernels:
                        launch = (kernels[name], call)
                        for knob in [*self._blocks(*launch, grid, host), *self._options(*launch, host)]:
                            _add(found, knob)
        return tuple(found.values())

    def _blocks(
        self, kernel: ast.FunctionDef, call: ast.Call, grid: ast.expr, host: ast.FunctionDef
    ) -> Iterator[Knob]:
        names = [argument.arg for argument in kernel.args.args]
        given = dict(zip(names, call.args, strict=False)) | {k.arg or "": k.value for k in call.keywords}
        grid_nodes = list(self._expanded(grid, host))
        for argument in kernel.args.args:
            name, passed = argument.arg, given.get(argument.arg)
            is_constant = argument.annotation and "constexpr" in ast.unparse(argument.annotation)
            literal = self._literal(passed, host) if is_constant and _BLOCK_NAME.search(name) else None
            if literal is None or not isinstance(value := literal.value, int) or value not in _BLOCKS:
                continue
            sites = {self._site(literal)}
            if literal is passed:
                sites |= self._repeats(value, grid_nodes)
            by_name = any(isinstance(node, ast.Constant) and node.value == name for node in grid_nodes)
            in_grid = by_name or len(sites) > 1 or literal in grid_nodes
            # A block that must span a whole row would pass a check at small sizes, and fail in use.
            if in_grid or _steps_by(kernel, name) or "GROUP" in name.upper():
                yield Knob(kernel.name, name, value, _BLOCKS, frozenset(sites))

    def _options(self, kernel: ast.FunctionDef, call: ast.Call, host: ast.FunctionDef) -> Iterator[Knob]:
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        has_product = any(_called(node) == "dot" for node in ast.walk(kernel))
        for name, (scale, default) in _OPTIONS.items():
            literal = self._literal(given.get(name), host)
            if literal and isinstance(literal.value, int) and literal.value in scale:
                yield Knob(kernel.name, name, literal.value, scale, frozenset([self._site(literal)]))
            elif not given.keys() & {name, None} and (name == "num_warps" or has_product):
                end = self._site((call.keywords or call.args or [call])[-1]).end
                # After a last argument in brackets, its end is not a place for another.
                if self._data[end : self._site(call).end].count(b")") == 1:
                    yield Knob(kernel.name, name, default, scale, frozenset([Site(end, end, f", {name}=")]))

    def _repeats(self, value: int, grid: list[ast.AST]) -> set[Site]:
        """Where a grid divides by the same number: `cdiv(n, 256)` or `(n + 255) // 256`."""
        sites = set()
        for node in grid:
            match node:
                case ast.Call(args=[_, ast.Constant() as size]) if _called(node) == "cdiv":
                    sites |= {self._site(size)} if size.value == value else set()
                case ast.BinOp(left=left, op=ast.FloorDiv(), right=ast.Constant() as size) if (
                    size.value == value
                ):
                    sites.add(self._site(size))
                    for term in ast.walk(left):
                        if isinstance(term, ast.Constant) and term.value in (value, value - 1) and value > 2:
                            sites.add(replace(self._site(term), offset=-(term.value != value)))
        return sites

    def _literal(self, node: ast.expr | None, host: ast.FunctionDef) -> ast.Constant | None:
        """The number itself, or the one that a name or an attribute is given, once."""
        bound = node if isinstance(node, ast.Constant) else self._binding(node, host)
        return bound if isinstance(bound, ast.Constant) and type(bound.value) is int else None

    def _expanded(self, node: ast.expr, host: ast.FunctionDef, depth: int = 3) -> Iterator[ast.AST]:
        """Its nodes, and those of what its names stand for."""
        for part in ast.walk(node):
            yield part
            if depth and (bound := self._binding(part, host)):
                yield from self._expanded(bound, host, depth - 1)

    def _binding(self, node: ast.AST | None, host: ast.FunctionDef) -> ast.expr | None:
        if isinstance(node, ast.Name):
            if any(argument.arg == node.id for argument in host.args.args):
                return None
            outside = [s for s in self._module.body if not isinstance(s, ast.FunctionDef | ast.ClassDef)]
            values = _assigned(node.id, host.body) or _assigned(node.id, outside)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            classes = [s for s in self._module.body if isinstance(s, ast.ClassDef)]
            fields = [s for owner in classes for s in owner.body if not isinstance(s, ast.FunctionDef)]
            values = _assigned(f"self.{node.attr}", list(classes)) or _assigned(node.attr, fields)
        else:
            return None
        return values[0] if len(values) == 1 else None

    def _site(self, node: ast.expr | ast.keyword) -> Site:
        assert node.end_lineno and node.end_col_offset is not None
        start, end = self._starts[node.lineno - 1], self._starts[node.end_lineno - 1]
        return Site(start + node.col_offset, end + node.end_col_offset)


def _add(found: dict[str, Knob], knob: Knob) -> None:
    """Launches of one kernel turn together, and a number that several share is one knob."""
    for other in found.values():
        if other.sites & knob.sites or other.name == knob.name:
            if other.value == knob.value and other.scale == knob.scale:
                found[other.name] = replace(other, sites=other.sites | knob.sites)
            return
    found[knob.name] = knob


def _is_plain_kernel(function: ast.FunctionDef) -> bool:
    decorators = {_called(node) or ast.unparse(node).split(".")[-1] for node in function.decorator_list}
    return "jit" in decorators and "autotune" not in decorators


def _steps_by(kernel: ast.FunctionDef, name: str) -> bool:
    """Whether one of its loops advances by this parameter."""
    loops = (node.iter for node in ast.walk(kernel) if isinstance(node, ast.For))
    return any(
        isinstance(part, ast.Name) and part.id == name
        for loop in loops
        if isinstance(loop, ast.Call)
        for span in [*loop.args[2:3], *(node for node in ast.walk(loop) if _called(node) == "cdiv")]
        for part in ast.walk(span)
    )


def _called(node: ast.AST) -> str | None:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return name
    return None


def _assigned(target: str, statements: list[ast.stmt]) -> list[ast.expr | None]:
    """Every value that these statements give to it. None stands for one that is not plainly written."""
    plain: dict[ast.AST, ast.expr] = {}
    stores = []
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
                plain |= zip(names, values, strict=False)
            case (
                ast.Assign(targets=[name], value=value)
                | ast.AnnAssign(target=name, value=ast.expr() as value)
            ):
                plain[name] = value
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) if ast.unparse(node) == target:
                stores.append(node)
    return [plain.get(store) for store in stores]
