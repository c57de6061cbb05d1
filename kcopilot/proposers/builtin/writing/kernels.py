"""A kernel's text: its parameters, a summary and its body."""

import ast
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property

from kcopilot.core.python_syntax import parse_module
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.writing.body import Body
from kcopilot.proposers.builtin.writing.signature import Signature
from kcopilot.proposers.builtin.writing.text import WIDTH, call, indented, listing


@dataclass(frozen=True)
class Written:
    """A kernel's text, but for its name."""

    parameters: list[str]
    body: list[str]
    signature: Signature

    def named(self, name: str) -> str:
        return "\n".join(["@triton.jit", *call(f"def {name}", self.parameters, ":"), *self.body])

    @cached_property
    def form(self) -> str:
        """The same for kernels that differ only in the names of their variables."""
        numbers: dict[str, int] = {}
        own = self.signature.names.given

        def number(word: re.Match[str]) -> str:
            return f"<{numbers.setdefault(word[0], len(numbers))}>" if word[0] in own else word[0]

        function = parse_module(self.named("kernel")).body[0]
        assert isinstance(function, ast.FunctionDef)
        summary = ast.unparse(function.body.pop(0))
        return summary + re.sub(r"(?<![\w.])\w+", number, ast.unparse(function))


def write_kernel(kernel: Kernel, tuning: Tuning) -> Written:
    body = Body(kernel, tuning)
    signature = body.out.signature
    constants = [*signature.constants, *tile_parameters(kernel, tuning)]
    parameters = [*signature.pointers.values(), *signature.counts, *signature.scalars]
    parameters += [f"{constant}: tl.constexpr" for constant in constants]
    summary = textwrap.wrap(f'"""{_summary(kernel, tuning)}"""', WIDTH - 4)
    return Written(parameters, [*indented(summary), *body.out.lines], signature)


def tile_parameters(kernel: Kernel, tuning: Tuning) -> list[str]:
    blocks = ["BLOCK_ROWS", "BLOCK_COLS"] if kernel.columns else ["BLOCK"]
    blocks += ["BLOCK_DEPTH"] * bool(kernel.dot) + ["BAND"] * bool(tuning.band)
    return [*blocks, "INDEX", *["WHOLE_TILES"] * tuning.drop_masks]


def _summary(kernel: Kernel, tuning: Tuning) -> str:
    work = f"Computes {listing(kernel.operators or [fold.reduction for fold in kernel.folds])}"
    if kernel.dot:
        return f"{work}. Each program multiplies and finishes one tile before it stores it."
    if kernel.shares_operands:
        return f"{work} in one pass over memory. A tile's rows share one read of the operands that repeat."
    if not kernel.takes_rows:
        return f"{work} in one pass over memory{', transposing a tile at a time' * bool(kernel.columns)}."
    if kernel.splits:
        return f"{work}, with a partial result from each of the programs that share a row."
    if kernel.downs:
        return f"{work}. Each program takes rows in turn, reads them once, and stores their sums by column."
    layout = ", whose elements lie a stride apart," if kernel.rows_are_adjacent else ""
    if tuning.block_cols:
        return f"{work}. Each row{layout} is swept a tile at a time."
    return f"{work}. Each row{layout} is read once and stays in registers."
