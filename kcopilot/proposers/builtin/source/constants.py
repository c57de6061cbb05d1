"""Decides where a number in the graph came from, so that it can follow the sizes and the constructor.

Tracing leaves only values, so this matches by value and can be fooled by a coincidence. The evaluator
then rejects the draft, because it checks at other sizes.
"""

import ast
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kcopilot.core.python_syntax import parse_module
from kcopilot.proposers.builtin.sizes import Setting, Shape, Size
from kcopilot.proposers.builtin.source.arguments import Arguments
from kcopilot.proposers.builtin.source.formulas import Formula, follow_forward
from kcopilot.proposers.builtin.source.joint import is_backward
from kcopilot.proposers.builtin.source.reference import Reference, walk
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import Number

_FROM_DECOMPOSITIONS = {0, 0.5, 1, -1, 2, 3, 6, 20, math.inf, -math.inf}
"""PyTorch's decompositions bring these along, so a match with one of them proves little."""
_POWERS_OF_A_SIZE = {
    1: "{}",
    -1: "1 / ({})",
    0.5: "({}) ** 0.5",
    -0.5: "({}) ** -0.5",
    -0.25: "({}) ** -0.25",
}


class Constants:
    def __init__(self, reference: Reference, arguments: Arguments) -> None:
        graph = arguments.graph
        forward, scalars = follow_forward(reference, arguments)
        self._formulas = [item for item in forward.operands if isinstance(item.value, int | float)]
        self._axes = forward.axes
        self._literals = _literals(reference)
        self._in_graph = Counter(
            argument
            for node in graph.nodes
            if not is_backward(node)
            for argument in [*node.args, *node.kwargs.values()]
            if isinstance(argument, float)
        )
        self._used: list[Formula] = []
        self.is_backward = False
        self._in_forward: dict[Number, None] = {}
        read = {node.id for node in walk(reference.forward.body) if isinstance(node, ast.Name)}
        self._scalar_arguments = {name: known for name, known in scalars.items() if name in read}
        self._tensor_literals = forward.tensor_literals
        if len(self._tensor_literals) != sum(node.op == "constant" for node in graph.nodes):
            self._tensor_literals = []

    def number(self, value: bool | int | float, sizes: Iterable[Size] = ()) -> Number:
        """`sizes` are those that it may be a power of, the likeliest first."""
        if self.is_backward:
            return self._from_forward(value)
        number = self._explained(value, sizes)
        if number.formula:
            self._in_forward[number] = None
        return number

    def note_count(self, count: Size) -> None:
        """Of the elements in a mean or a variance, whose gradient divides by it."""
        for formula, value in (
            ("{}", count.traced),
            ("1 / ({})", 1 / count.traced),
            ("2 / ({})", 2 / count.traced),
        ):
            if count.factors and not self.is_backward:
                self._in_forward[Number(value, formula, count, "count" if formula == "{}" else "scale")] = (
                    None
                )

    def note_position(self, position: Size) -> None:
        """Where a slice or a piece starts or ends, which its gradient names by number."""
        if position.factors and position.traced > 1 and not self.is_backward:
            self._in_forward[Number.counting(position)] = None

    def _from_forward(self, value: bool | int | float) -> Number:
        """A number in the backward pass that follows anything follows what one in the forward pass does."""
        found = {
            (n.formula, n.size): n for n in self._in_forward if math.isclose(n.traced, value, rel_tol=1e-12)
        }
        if value in _FROM_DECOMPOSITIONS or self.is_literal(value):
            found[None, None] = Number(value)
        if not found:
            return Number(value)
        if len(found) > 1 and not any(size for _, size in found) and (None, None) in found:
            return Number(value)  # An attribute that happens to be 1 or 2, say.
        if len(found) > 1:
            raise Unsupported(f"the number {value:g} in its backward pass has two meanings at these sizes")
        return replace(next(iter(found.values())), traced=value)

    def _explained(self, value: bool | int | float, sizes: Iterable[Size]) -> Number:
        if isinstance(value, bool) or abs(value) in self._literals:
            return Number(value)
        matches = [item for item in self._formulas if item.value == value]
        if value in _FROM_DECOMPOSITIONS:
            matches = [item for item in matches if isinstance(item.value, float)]
            if isinstance(value, int) or len(matches) != self._in_graph[value]:
                return Number(value)
        if matches:
            turn = sum(item.value == value for item in self._used)
            return self._use(matches[turn % len(matches)])
        for size in sizes if value not in _FROM_DECOMPOSITIONS else ():
            for power, formula in _POWERS_OF_A_SIZE.items():
                if size.factors and math.isclose(size.traced**power, value, rel_tol=1e-12):
                    return Number(value, formula, size, "count" if power == 1 else "scale")
        return Number(value)

    def factor(
        self,
        value: bool | int | float,
        shapes: Sequence[Shape],
        others: Iterable[Size],
        *,
        total: bool,
        head: Size | None,
    ) -> Number:
        """What scales a tensor may be a size in disguise: a batch mean, or attention's scale.

        The tensor's shape comes first, then those of earlier ones. Of equal sizes, a `head` is likeliest
        under a root, the first for a `total` over all axes, and otherwise the last.
        """
        own, earlier = self._named(shapes[:1]), self._named(shapes[1:])
        sizes = [head] if head and value not in (head.traced, 1 / head.traced) else []
        sizes += [*(size for _, size in own), *(shapes[0] if total else shapes[0][::-1]), *others]
        number = self.number(value, [*sizes, *(size for _, size in earlier)])
        if used := [axis for axis, size in [*own, *earlier] if size == number.size]:
            # To the back of the queue, in case a loop comes round to it again.
            self._axes.remove(used[0])
            self._axes.append(used[0])
        return number

    def setting(self, value: int, *, of_sizes: bool) -> Size | None:
        """The integer as forward computes it: from its inputs' sizes, or from attributes alone."""
        for item in self._formulas:
            if type(item.value) is int and item.value == value and item.reads_sizes == of_sizes:
                self._used.append(item)
                return Size.of(Setting(f"({item.code})", value))
        return None

    def is_literal(self, value: float) -> bool:
        return abs(value) in self._literals

    def next_tensor_literal(self) -> Number:
        """The graph does not hold the contents of a `torch.tensor(...)`."""
        literal = self._tensor_literals.pop(0) if self._tensor_literals else None
        if literal is None or not isinstance(literal.value, int | float):
            raise Unsupported("forward uses a constant tensor whose contents the graph does not hold")
        return self._use(literal) if literal.varies else Number(literal.value)

    def fixed_arguments(self) -> dict[str, object]:
        """Arguments other than tensors whose traced values the graph is specialised to."""
        expressions = [parse_module(item.code) for item in self._used]
        followed = {node.id for node in walk(expressions) if isinstance(node, ast.Name)}
        fixed: dict[str, object] = {}
        for name, known in self._scalar_arguments.items():
            if known is None:
                raise Unsupported(f"forward's argument `{name}` is neither a tensor nor a plain constant")
            if name not in followed:
                fixed[name] = known.value
        return fixed

    def _named(self, shapes: Sequence[Shape]) -> list[tuple[int, Size]]:
        """Their sizes along the axes that forward reads."""
        return [(axis, one[axis]) for one in shapes for axis in self._axes if -len(one) <= axis < len(one)]

    def _use(self, formula: Formula) -> Number:
        assert isinstance(formula.value, int | float)
        self._used.append(formula)
        return Number(formula.value, formula.code, name=(formula.name or "scale").removeprefix("self."))


def _literals(reference: Reference) -> set[int | float]:
    """Numbers written out in code that forward may run."""
    setup = ("get_inputs", "get_init_inputs", "get_keyword_inputs")
    helpers = [
        node
        for node in reference.tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in ("Model", *setup)
    ]
    methods = [method for name, method in reference.methods.items() if name != "__init__"]
    return {
        node.value
        for node in walk([*helpers, *methods])
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float)
    }
