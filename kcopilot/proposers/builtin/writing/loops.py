"""Writes the expressions that hold a loop: a window's taps, and a product on the tensor cores."""

from contextlib import ExitStack

from kcopilot.proposers.builtin.functions import FUNCTIONS, REDUCTIONS
from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.fusion.kernel import Dot, Expression, Taps
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.writing.statements import Statements
from kcopilot.proposers.builtin.writing.text import literal

_MOST_UNROLLED = 32
"""Loads. Unrolled, they are all in flight at once."""


class Loops(Statements):
    def code(self, expression: Expression) -> str:
        if expression not in self._in_scope:
            if isinstance(expression, Taps):
                self._window(expression)
            elif isinstance(expression, Dot):
                self._product(expression)
        return super().code(expression)

    def accumulate(self, running: str, reduction: str, tile: str) -> None:
        if (combine := REDUCTIONS[reduction].combine) == "add":
            self.update(f"{running} +=", tile)
        else:
            self.update(f"{running} =", self.apply(FUNCTIONS[combine], running, tile))

    def _window(self, window: Taps) -> None:
        kernel, [element] = self._kernel, window.operands
        self.hoist([element], window.inner)
        sides = (
            {"BLOCK_ROWS": kernel.rows, "BLOCK_COLS": kernel.columns}
            if kernel.columns
            else {"BLOCK": kernel.rows}
        )
        shape = ", ".join("1" if window.axes.isdisjoint(axes) else side for side, axes in sides.items())
        name, neutral = self.name(window, window.name), literal(REDUCTIONS[window.reduction].neutral["float"])
        self.line(f"{name} = tl.full([{shape}], {neutral}, tl.float32)")
        with ExitStack() as loops:
            for position, axis in enumerate(window.inner):
                steps = self.signature.constant(axis.size, f"{axis.name}_size")
                kind = "tl.static_range" if _cost(window, position) <= _MOST_UNROLLED else "range"
                variable = self.name((axis,), axis.name or "tap")
                loops.enter_context(self.block(f"for {variable} in {kind}({steps}):"))
                self._in_scope[(axis,)] = variable
            self.accumulate(name, window.reduction, self.code(element))
        self.declare(window)

    def _product(self, dot: Dot) -> None:
        kernel, (depth, *loads) = self._kernel, dot.operands
        self.hoist(dot.operands, dot.inner)
        total, length = self.name(dot, dot.name), self.code(depth)
        if self._tuning.skip_masked and kernel.product_mask:
            condition, when = kernel.product_mask
            is_kept = f"{'' if when else '~'}{self.variable(condition)} & row_mask & col_mask"
            self.line("# A tile that the mask discards whole takes no steps.")
            self.update(
                f"{(needed := self.signature.names.fresh('is_needed'))} =",
                f"tl.max(({is_kept}).to(tl.int32))",
            )
            length = f"{needed} * {length if length.isidentifier() else f'({length})'}"
        self.line(f"{total} = tl.zeros([BLOCK_ROWS, BLOCK_COLS], tl.float32)")
        with self.block(f"for first_k in range(0, {length}, BLOCK_DEPTH):"):
            self.line("k = first_k + tl.arange(0, BLOCK_DEPTH).to(INDEX)")
            self.line("left_k, right_k = k[None, :], k[:, None]")
            self._in_scope.update({(dot.inner[0],): "left_k", (dot.inner[1],): "right_k"})
            left, right, *low = map(self.code, loads)
            if low:
                step = self.signature.names.fresh("step")
                self.line(
                    "# Small terms first. Tensor cores round towards zero, so the total is kept outside."
                )
                self.line(f"{step} = tl.dot({low[0]}, {right})")
                self.line(f"{step} = tl.dot({left}, {low[1]}, {step})")
                self.line(f"{total} += tl.dot({left}, {right}, {step})")
            else:
                self.update(
                    f"{total} =", f'tl.dot({left}, {right}, {total}, input_precision="{dot.precision}")'
                )
        self.declare(dot)


def _cost(window: Taps, position: int) -> int:
    """Of unrolling the window's loops from this one inwards."""
    inside = in_order(window.operands)
    if any(isinstance(item, Dot) for item in inside):
        return _MOST_UNROLLED + 1
    axes = [
        *window.inner[position:],
        *(axis for item in inside if isinstance(item, Taps) for axis in item.inner),
    ]
    return extent(axes).traced
