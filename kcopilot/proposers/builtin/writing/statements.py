"""Writes a kernel's expressions as Triton statements: each once, in the outermost block that can hold it."""

import math
from collections import ChainMap, Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kcopilot.proposers.builtin.functions import FUNCTIONS, Function
from kcopilot.proposers.builtin.fusion.axes import Axis, extent
from kcopilot.proposers.builtin.fusion.kernel import Apply, Expression, Kernel, Load, Offset, Scalar, Store
from kcopilot.proposers.builtin.sizes import ONE, Size
from kcopilot.proposers.builtin.values import Kind, Number
from kcopilot.proposers.builtin.writing.signature import Signature
from kcopilot.proposers.builtin.writing.text import INDENT, assignment, call, literal, tidy

TYPES: dict[Kind, str] = {"bool": "tl.int1", "int": "tl.int64", "float": "tl.float32"}
_AS_LOADED: dict[Kind, str] = {"bool": " != 0", "int": ".to(tl.int64)", "float": ".to(tl.float32)"}
_LONGEST_INLINE = 32
"""Characters. A longer expression gets a line and a name of its own."""
_FLOAT32_RANGE = (2.0**-126, (2 - 2.0**-23) * 2.0**127)

_Run = tuple[Axis, ...]
"""Neighbouring axes that one tensor lays out contiguously, so that a single index serves them all."""


class Statements:
    def __init__(self, kernel: Kernel, cache_hints: bool) -> None:
        self.signature = Signature(kernel)
        self.lines: list[str] = []
        self.will_reread = False
        """Whether a later sweep loads the current columns again."""
        self._kernel, self._cache_hints, self._depth = kernel, cache_hints, 1
        self._in_scope: ChainMap[Expression | _Run, str] = ChainMap()
        self._names: dict[Expression | _Run, str] = {}
        self._uses = Counter(item for store in kernel.stores for item in (store.value, store.offset))
        for expression in kernel.expressions:
            template = FUNCTIONS[expression.function].template if isinstance(expression, Apply) else ""
            for position, operand in enumerate(expression.operands):
                self._uses[operand] += template.count(f"{{{position}}}") or 1

    def line(self, text: str = "") -> None:
        self.lines.append(INDENT * self._depth + text if text else "")

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header)
        self._in_scope, self._depth = self._in_scope.new_child(), self._depth + 1
        yield
        self._in_scope, self._depth = self._in_scope.parents, self._depth - 1

    def name(self, expression: Expression | _Run, suggestion: str) -> str:
        """The same in every block."""
        if expression not in self._names:
            self._names[expression] = self.signature.names.fresh(suggestion)
        return self._names[expression]

    def assign(self, expression: Expression, code: str) -> str:
        self._in_scope[expression] = self.name(expression, expression.name)
        self.update(f"{self._in_scope[expression]} =", code)
        return self._in_scope[expression]

    def update(self, target: str, code: str) -> None:
        for text in assignment(target, code, self._depth):
            self.line(text)

    def declare(self, *expressions: Expression) -> None:
        """For those whose variables were assigned by hand."""
        self._in_scope.update({expression: self._names[expression] for expression in expressions})

    def variable(self, expression: Expression) -> str:
        """Gives it a name even if it is short."""
        code = self.code(expression)
        is_named = code.isidentifier() or isinstance(expression, Scalar)
        return code if is_named else self.assign(expression, code)

    def code(self, expression: Expression) -> str:
        if expression in self._in_scope:
            return self._in_scope[expression]
        match expression:
            case Scalar(number=number):
                return self._number(number)
            case Offset():
                return self._offset(expression, "position")
            case Load():
                return self._load(expression)
        assert isinstance(expression, Apply)
        operands = [self.code(operand) for operand in expression.operands]
        if all(map(_is_python, expression.operands)):
            operands[0] = f"tl.cast({operands[0]}, {TYPES[expression.operands[0].kind]})"
        code = self.apply(FUNCTIONS[expression.function], *operands)
        is_notable = expression.name != FUNCTIONS[expression.function].noun
        if self._uses[expression] > 1 or len(code) > _LONGEST_INLINE or is_notable:
            return self.assign(expression, code)
        return code

    def apply(self, function: Function, *operands: str) -> str:
        if function.helper:
            self.signature.helpers[function.helper] = None
        return tidy(function.template.format(*(f"({operand})" for operand in operands)))

    def store(self, store: Store) -> None:
        value = self.code(store.value)
        offset = self._address(store.offset, store.tensor.name)
        if not store.offset.terms:  # A single element: the flat index is 0 wherever the mask holds.
            offset = "rows" if self._kernel.columns else "offsets"
        if self._kernel.splits:
            offset = f"({offset}) * n_splits + split"
        options = [f"mask={' & '.join(self._masks(store.offset) or self._masks(None))}"]
        options += ['cache_modifier=".cs"'] if self._cache_hints and self._covers_tile(store.offset) else []
        self._call(
            "tl.store", [self._pointer(self.signature.pointers[store.tensor], offset), value, *options]
        )

    def _load(self, load: Load) -> str:
        guards = [f"({self.code(guard)})" for guard in load.operands[1:]]
        offset = self._address(load.offset, load.tensor.name)
        arguments = [self._pointer(self.signature.pointers[load.tensor], offset)]
        if masks := self._masks(load.offset) + guards:
            arguments.append(f"mask={tidy(' & '.join(masks))}")
        if self._cache_hints and load.offset.strides:
            is_last_use = self._covers_tile(load.offset) and not self.will_reread
            arguments.append(f'eviction_policy="evict_{"first" if is_last_use else "last"}"')
        self._in_scope[load] = self.name(load, load.name)
        self._call(f"{self._in_scope[load]} = tl.load", arguments, _AS_LOADED[load.kind])
        return self._in_scope[load]

    def _call(self, head: str, arguments: list[str], tail: str = "") -> None:
        for text in call(head, arguments, tail, self._depth):
            self.line(text)

    def _covers_tile(self, offset: Offset) -> bool:
        return len(offset.strides) == len(self._kernel.rows) + len(self._kernel.columns)

    def _masks(self, offset: Offset | None) -> list[str]:
        """For the directions in which an offset varies; None stands for one element a row."""
        kernel = self._kernel
        masks = ["row_mask" if kernel.columns else "mask"]
        if offset is None:
            return masks
        in_rows = not offset.axes.isdisjoint(kernel.rows)
        return masks * in_rows + ["col_mask"] * kernel.spans_columns(offset)

    @staticmethod
    def _pointer(base: str, offset: str) -> str:
        return base if offset == "0" else tidy(f"{base} + {offset}")

    def _number(self, number: Number) -> str:
        if number.formula:
            return self.signature.scalar(number)
        value = number.traced
        # Outside this range Triton would take the literal for a float64.
        if isinstance(value, float) and abs(value) > _FLOAT32_RANGE[1]:
            value *= math.inf
        elif isinstance(value, float) and 0 < abs(value) < _FLOAT32_RANGE[0]:
            return f"tl.full([], {value!r}, tl.float32)"
        return literal(value)

    def _address(self, offset: Offset, owner: str) -> str:
        """A sum that several accesses share gets a name."""
        if offset in self._in_scope:
            return self._in_scope[offset]
        code = self._offset(offset, owner)
        return self.assign(offset, code) if self._uses[offset] > 1 and " + " in code else code

    def _offset(self, offset: Offset, owner: str) -> str:
        kernel = self._kernel
        terms = [
            (self._index(run, group), offset.strides[run[-1]])
            for group in (kernel.rows, kernel.columns)
            for run in _runs(group, offset.strides)
        ]
        for variable, size in offset.terms:
            if not isinstance(variable, Axis):
                terms.append((f"({self.code(variable)})" if variable else "", size))
        return " + ".join(self._term(index, size, owner) for index, size in terms).replace("+ -", "- ") or "0"

    def _term(self, index: str, size: Size, owner: str) -> str:
        if size.coefficient < 0:
            return f"-{self._term(index, size * -1, owner)}"
        if index and size == ONE:
            return index
        code = self.signature.size(size, f"{owner}_{'stride' if index else 'start'}")
        return f"{index} * {code}" if index else code

    def _index(self, run: _Run, group: _Run) -> str:
        """Recovers a run's index from the flat one over all rows or all columns."""
        flat = "cols" if group is self._kernel.columns else "rows" if self._kernel.columns else "offsets"
        if run == group:
            return flat
        if run not in self._in_scope:
            inside = group[group.index(run[-1]) + 1 :]
            place = "outer" if run[0] is group[0] else "middle" if inside else "inner"
            prefix, code = "col_" * (flat == "cols"), flat
            if inside:
                code += f" // {self.signature.constant(extent(inside), f'{prefix}inner_size')}"
            if place != "outer":
                code += f" % {self.signature.constant(extent(run), f'{prefix}{place}_size')}"
            self._in_scope[run] = self.name(run, prefix + place)
            self.line(f"{self._in_scope[run]} = {code}")
        return self._in_scope[run]


def _runs(group: Sequence[Axis], strides: dict[Axis, Size]) -> list[_Run]:
    runs: list[_Run] = []
    for before, axis in zip([None, *group], group, strict=False):
        if axis not in strides:
            continue
        if before and strides.get(before) == strides[axis] * axis.size:
            runs[-1] += (axis,)
        else:
            runs.append((axis,))
    return runs


def _is_python(expression: Expression) -> bool:
    """Whether it may reach Triton as a Python number, which has neither a dtype nor a tensor's methods."""
    if isinstance(expression, Offset):
        return all(variable is None for variable, _ in expression.terms)
    return isinstance(expression, Scalar)
