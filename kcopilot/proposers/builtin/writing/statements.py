"""Writes a kernel's expressions as Triton statements: each once, in the outermost block that can hold it."""

import math
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from kcopilot.proposers.builtin.functions import FUNCTIONS, Function
from kcopilot.proposers.builtin.fusion.axes import Axis, extent
from kcopilot.proposers.builtin.fusion.kernel import (
    Apply,
    Expression,
    Kernel,
    Load,
    Loop,
    Offset,
    Scalar,
    Store,
)
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.sizes import ONE, Size
from kcopilot.proposers.builtin.values import Kind, Number
from kcopilot.proposers.builtin.writing.layout import Run, axes_of, hidden_order, runs_in
from kcopilot.proposers.builtin.writing.signature import Signature
from kcopilot.proposers.builtin.writing.text import INDENT, assignment, call, literal, tidy

TYPES: dict[Kind, str] = {"bool": "tl.int1", "int": "tl.int64", "float": "tl.float32"}
_AS_LOADED: dict[Kind, str] = {"bool": " != 0", "int": ".to(tl.int64)", "float": ".to(tl.float32)"}
_LONGEST_INLINE = 32
"""Characters. A longer expression gets a line and a name of its own."""
_LONGEST_ADDRESS = 70
_FLOAT32_RANGE = (2.0**-126, (2 - 2.0**-23) * 2.0**127)


class Statements:
    def __init__(self, kernel: Kernel, tuning: Tuning) -> None:
        self.signature = Signature(kernel)
        self.lines: list[str] = []
        self.will_reread = False
        """Whether a later sweep loads the current columns again."""
        self._kernel, self._tuning, self._depth = kernel, tuning, 1
        self._in_scope: ChainMap[Expression | Run | tuple[Offset, str], str] = ChainMap()
        self._rests: dict[Offset, Offset] = {}
        self._groups = {
            kernel.batch: "batch",
            kernel.phases: "phase",
            kernel.rows: "rows" if kernel.columns else "offsets",
            **({kernel.columns: "cols"} if kernel.columns else {}),
        }
        """The flat index over each group of axes."""
        self._names: dict[Expression | Run, str] = {}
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

    def name(self, expression: Expression | Run, suggestion: str) -> str:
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
                code = self._offset(expression, "position")
                is_notable = expression.name != "offsets" and not code.isidentifier()
                return self.assign(expression, code) if is_notable else code
            case Load():
                return self._load(expression)
        assert isinstance(expression, Apply)
        operands = [self.code(operand) for operand in expression.operands]
        if all(map(_is_python, expression.operands)) and expression.function not in ("floordiv", "mod"):
            operands[0] = f"tl.cast({operands[0]}, {TYPES[expression.operands[0].kind]})"
        code = self.apply(FUNCTIONS[expression.function], *operands)
        is_notable = expression.name != FUNCTIONS[expression.function].noun
        if (
            self._uses[expression] > 1
            or (len(code) > _LONGEST_INLINE and self._uses[expression])
            or is_notable
        ):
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
            offset = self._groups[self._kernel.rows]
        if self._kernel.splits:
            offset = f"({offset}) * n_splits + split"
        if store in self._kernel.downs:
            offset = f"program * n_cols + {offset}"
        mask = " & ".join(self._masks(store.offset) or self._masks(None))
        pointer = self._pointer(self.signature.pointers[store.tensor], offset)
        fills_tile = self._kernel.spans_columns(store.value) and store.value.axes & {*self._kernel.rows}
        if fills_tile and (turn := self._flattening(store.offset)) is not None:
            self.line("# Flat, so that neighbouring threads write neighbouring addresses.")
            self.update(f"{(name := self.signature.names.fresh('addresses'))} =", pointer)
            pointer, value, mask = (_flat(code, turn) for code in (name, value, mask))
        hints = (
            ['cache_modifier=".cs"'] if self._tuning.cache_hints and self._covers_tile(store.offset) else []
        )
        self._call("tl.store", [pointer, value, f"mask={mask}", *hints])

    def _load(self, load: Load) -> str:
        guards = [f"({self.code(guard)})" for guard in load.operands[1:]]
        offset = self._address(load.offset, load.tensor.name)
        pointer = self._pointer(self.signature.pointers[load.tensor], offset)
        mask, shaping = tidy(" & ".join(self._masks(load.offset) + guards) or "None"), ""
        if not load.for_dot and (turn := self._flattening(load.offset)) is not None:
            self.line("# Flat, so that neighbouring threads read neighbouring addresses.")
            self.update(f"{(name := self.signature.names.fresh('addresses'))} =", pointer)
            pointer, mask, shaping = (
                _flat(name, turn),
                _flat(mask, turn),
                f".reshape({name}{turn}.shape){turn}",
            )
        arguments = [pointer, *[f"mask={mask}"] * (mask != "None"), *["other=0.0"] * load.for_dot]
        if self._tuning.cache_hints and load.offset.strides:
            is_last_use = self._covers_tile(load.offset) and not self.will_reread and not self._kernel.windows
            arguments.append(f'eviction_policy="evict_{"first" if is_last_use else "last"}"')
        self._in_scope[load] = self.name(load, load.name)
        conversion = "" if load.for_dot else _AS_LOADED[load.kind]
        self._call(f"{self._in_scope[load]} = tl.load", arguments, shaping + conversion)
        return self._in_scope[load]

    def _flattening(self, offset: Offset) -> str | None:
        """What turns a tile before it is flattened for this access. None if it can stay as it is."""
        order = hidden_order(self._kernel, offset) if self._tuning.block_rows > 1 else None
        return order and ".T" * (order == "rows")

    def _call(self, head: str, arguments: list[str], tail: str = "") -> None:
        for text in call(head, arguments, tail, self._depth):
            self.line(text)

    def _covers_tile(self, offset: Offset) -> bool:
        return offset.strides.keys() == {axis for group in self._groups for axis in group}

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
        """A sum that is long, or that several accesses share, gets a name."""
        if offset in self._in_scope:
            return self._in_scope[offset]
        code = self._offset(offset, owner)
        is_notable = self._uses[offset] > 1 or len(code) > _LONGEST_ADDRESS
        return self.assign(offset, code) if is_notable and " + " in code else code

    def hoist(self, roots: Iterable[Expression], varying: Collection[Axis]) -> None:
        """Computes before a loop what does not change during it."""
        changing = {*varying, *self._unentered}
        seen, waiting, offsets = set(), list(roots)[::-1], {}
        while waiting:
            if (item := waiting.pop()) in seen or item in self._in_scope:
                continue
            seen.add(item)
            if item.axes.isdisjoint(changing) and not isinstance(item, Offset):
                self.variable(item)
                continue
            waiting += reversed(item.operands)
            if isinstance(item, Load):
                offsets[item.offset] = item.name
            elif isinstance(item, Offset):
                for group in filter(changing.isdisjoint, self._groups):
                    for run in runs_in(group, item.strides):
                        self._index(run, group)
        for offset, owner in offsets.items():
            self._hoist_start(offset, owner, changing)

    def _hoist_start(self, offset: Offset, owner: str, changing: set[Axis]) -> None:
        """Of a long address, the part that stays the same."""
        fixed = tuple(term for term in offset.terms if changing.isdisjoint(axes_of(term)))
        rest = tuple(term for term in offset.terms if term not in fixed)
        if len(fixed) > 2 and rest and (offset, "start") not in self._in_scope:
            code = self._offset(replace(offset, terms=fixed), owner)
            if " + " in code:
                self._in_scope[offset, "start"] = self.signature.names.fresh(f"{owner}_start")
                self._rests[offset] = replace(offset, terms=rest)
                self.update(f"{self._in_scope[offset, 'start']} =", code)

    @property
    def _unentered(self) -> list[Axis]:
        loops = (item for item in self._kernel.expressions if isinstance(item, Loop))
        return [axis for loop in loops for axis in loop.inner if (axis,) not in self._in_scope]

    def _offset(self, offset: Offset, owner: str) -> str:
        if start := self._in_scope.get((offset, "start")):
            return f"({self._offset(self._rests[offset], owner)} + {start})"
        grouped = {axis for group in self._groups for axis in group}
        terms = [
            (self._index(run, group), offset.strides[run[-1]])
            for group in self._groups
            for run in runs_in(group, offset.strides)
        ]
        for variable, size in offset.terms:
            if not isinstance(variable, Axis):
                terms.append((f"({self.code(variable)})" if variable else "", size))
            elif variable not in grouped:
                terms.append((self._in_scope[(variable,)], size))
        return " + ".join(self._term(index, size, owner) for index, size in terms).replace("+ -", "- ") or "0"

    def _term(self, index: str, size: Size, owner: str) -> str:
        if size.coefficient < 0:
            return f"-{self._term(index, size * -1, owner)}"
        if index and size == ONE:
            return index
        code = self.signature.size(size, f"{owner}_{'stride' if index else 'start'}")
        return f"{index} * {code}" if index else code

    def _index(self, run: Run, group: Run) -> str:
        """Recovers a run's index from the flat one over its group."""
        flat = self._groups[group]
        if run == group:
            return flat
        if run not in self._in_scope:
            inside = group[group.index(run[-1]) + 1 :]
            place = "outer" if run[0] is group[0] else "middle" if inside else "inner"
            prefix, code = {"cols": "col_", "batch": "batch_", "phase": "phase_"}.get(flat, ""), flat
            name = run[0].name if len(run) == 1 and run[0].name else prefix + place
            if inside and all(axis.name for axis in inside):
                sizes = [self.signature.constant(axis.size, f"{axis.name}_size") for axis in inside]
                code = tidy(f"{code} // ({' * '.join(sizes)})")
            elif inside:
                code += f" // {self.signature.constant(extent(inside), f'{prefix}inner_size')}"
            if place != "outer":
                code += f" % {self.signature.constant(extent(run), f'{name}_size')}"
            self._in_scope[run] = self.name(run, name)
            self.line(f"{self._in_scope[run]} = {code}")
        return self._in_scope[run]


def _flat(tile: str, turn: str) -> str:
    return tidy(f"tl.ravel(({tile}){turn})")


def _is_python(expression: Expression) -> bool:
    """Whether it may reach Triton as a Python number, which has neither a dtype nor a tensor's methods."""
    if isinstance(expression, Offset):
        return all(variable is None for variable, _ in expression.terms)
    return isinstance(expression, Scalar)
