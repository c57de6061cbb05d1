"""The shapes that a kernel's body takes: elementwise, rows held in registers, or sweeps over long rows."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kcopilot.proposers.builtin.functions import FUNCTIONS, REDUCTIONS
from kcopilot.proposers.builtin.fusion.kernel import Expression, Fold, Kernel, Offset, in_order
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.writing.signature import Signature
from kcopilot.proposers.builtin.writing.statements import TYPES, Statements
from kcopilot.proposers.builtin.writing.text import WIDTH, call, indented, listing, literal


def write_kernel(kernel: Kernel, tuning: Tuning, name: str) -> tuple[list[str], Signature]:
    body = _Body(kernel, tuning)
    signature = body.out.signature
    constants = [*signature.constants, *tile_parameters(kernel, tuning)]
    parameters = [*signature.pointers.values(), *signature.counts, *signature.scalars]
    parameters += [f"{constant}: tl.constexpr" for constant in constants]
    summary = textwrap.wrap(f'"""{_summary(kernel, tuning)}"""', WIDTH - 4)
    return [
        "@triton.jit",
        *call(f"def {name}", parameters, ":"),
        *indented(summary),
        *body.out.lines,
    ], signature


def tile_parameters(kernel: Kernel, tuning: Tuning) -> list[str]:
    blocks = ["BLOCK_ROWS", "BLOCK_COLS"] if kernel.columns else ["BLOCK"]
    return [*blocks, "INDEX", *["WHOLE_TILES"] * tuning.drop_masks]


def _summary(kernel: Kernel, tuning: Tuning) -> str:
    work = f"Computes {listing(kernel.operators or [fold.reduction for fold in kernel.folds])}"
    if not kernel.columns:
        return f"{work} in one pass over memory."
    if kernel.splits:
        return f"{work}, with a partial result from each of the programs that share a row."
    layout = ", whose elements lie a stride apart," if kernel.rows_are_adjacent else ""
    if tuning.block_cols:
        return f"{work}. Each row{layout} is swept a tile at a time."
    return f"{work}. Each row{layout} is read once and stays in registers."


class _Body:
    def __init__(self, kernel: Kernel, tuning: Tuning) -> None:
        self.out = Statements(kernel, tuning.cache_hints)
        self._kernel, self._tuning = kernel, tuning
        self._online = kernel.softmaxes if tuning.online_softmax and tuning.block_cols else {}
        if not kernel.columns:
            self._elementwise()
            return
        self.out.line("rows = tl.program_id(0).to(INDEX) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]")
        self._mask("row_mask", "rows < n_rows")
        if tuning.block_cols:
            self._sweeps()
        else:
            self._in_registers()

    def _elementwise(self) -> None:
        self.out.line("offsets = tl.program_id(0).to(INDEX) * BLOCK + tl.arange(0, BLOCK)")
        self._mask("mask", "offsets < n_elements")
        self._load_ahead()
        for store in reversed(self._kernel.stores):
            self.out.store(store)

    def _in_registers(self) -> None:
        self.out.line("cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]")
        self._mask("col_mask", "cols < n_cols")
        for fold in self._kernel.folds:
            self.out.assign(fold, self.out.apply(REDUCTIONS[fold.reduction].across, self._padded(fold)))
        for store in reversed(self._kernel.stores):
            self.out.store(store)

    def _load_ahead(self) -> None:
        """The compiler will not move a load above a store, so all of them come first."""
        for load in self._kernel.loads:
            self.out.code(load)

    def _sweeps(self) -> None:
        kernel, out = self._kernel, self.out
        if kernel.splits:
            out.line("split, n_splits = tl.program_id(1).to(INDEX), tl.num_programs(1).to(INDEX)")
        wide = [store for store in reversed(kernel.stores) if kernel.spans_columns(store.offset)]
        waiting = [fold for fold in kernel.folds if fold not in self._online.values()]
        while waiting:
            ready = [fold for fold in waiting if not set(in_order(fold.operands)) & self._unfinished(waiting)]
            waiting = [fold for fold in waiting if fold not in ready]
            self._reduce(ready, will_reread=bool(waiting or wide))
        if wide:
            self._hoist(store.value for store in wide)
            with self._sweep(will_reread=False):
                for store in wide:
                    out.store(store)
        for store in kernel.stores:
            if store not in wide:
                out.store(store)

    def _unfinished(self, waiting: list[Fold]) -> set[Expression]:
        return {*waiting, *(self._online[fold] for fold in waiting if fold in self._online)}

    def _reduce(self, folds: list[Fold], will_reread: bool) -> None:
        """One sweep, in which each lane keeps a running result of its own. They are combined afterwards."""
        out = self.out
        self._hoist(fold.operands[0] for fold in folds)
        running = {}
        for fold in folds:
            if fold in self._online:
                self._start_online(fold)
                continue
            running[fold] = out.signature.names.fresh(f"{fold.name}_so_far")
            out.line(
                f"{running[fold]} = tl.full([BLOCK_ROWS, BLOCK_COLS], {_neutral(fold)}, {TYPES[fold.kind]})"
            )
        with self._sweep(will_reread):
            for fold in folds:
                if fold in self._online:
                    self._step_online(fold)
                    continue
                self._accumulate(running[fold], fold)
        for fold in folds:
            if fold in self._online:
                out.declare(fold, self._online[fold])
            else:
                out.assign(fold, out.apply(REDUCTIONS[fold.reduction].across, running[fold]))

    def _accumulate(self, running: str, fold: Fold) -> None:
        combine, tile = REDUCTIONS[fold.reduction].combine, self._padded(fold)
        if combine == "add":
            self.out.update(f"{running} +=", tile)
        else:
            self.out.update(f"{running} =", self.out.apply(FUNCTIONS[combine], running, tile))

    def _start_online(self, peak: Fold) -> None:
        for fold in (peak, self._online[peak]):
            self.out.line(
                f"{self.out.name(fold, fold.name)} = tl.full([BLOCK_ROWS, 1], {_neutral(fold)}, tl.float32)"
            )

    def _step_online(self, peak: Fold) -> None:
        out = self.out
        old, total = (out.name(fold, fold.name) for fold in (peak, self._online[peak]))
        tile, new, shift = map(out.signature.names.fresh, ("tile", "new_max", "shift"))
        out.update(f"{tile} =", self._padded(peak))
        out.line(f"{new} = tl.maximum({old}, tl.max({tile}, axis=1, keep_dims=True))")
        out.line("# Rescale the sum to the new maximum. While that is -inf, subtracting it would give NaN.")
        out.line(f'{shift} = tl.where({new} == float("-inf"), 0.0, {new})')
        out.line(f"{total} *= tl.exp({old} - {shift})")
        out.line(f"{total} += tl.sum(tl.exp({tile} - {shift}), axis=1, keep_dims=True)")
        out.line(f"{old} = {new}")

    def _hoist(self, roots: Iterable[Expression]) -> None:
        """Computes before a sweep what does not change during it."""
        for root in roots:
            if self._kernel.spans_columns(root):
                self._hoist_operands(root)
            elif not isinstance(root, Offset):
                self.out.variable(root)

    def _hoist_operands(self, root: Expression) -> None:
        seen, waiting = {root}, [root]
        while waiting:
            for operand in waiting.pop().operands:
                if operand not in seen and self._kernel.spans_columns(operand):
                    waiting.append(operand)
                elif operand not in seen:
                    self._hoist([operand])
                seen.add(operand)

    @contextmanager
    def _sweep(self, will_reread: bool) -> Iterator[None]:
        first, step = (
            ("split * BLOCK_COLS", "n_splits * BLOCK_COLS") if self._kernel.splits else (0, "BLOCK_COLS")
        )
        self.out.will_reread = will_reread
        with self.out.block(f"for first_col in range({first}, n_cols, {step}):"):
            self.out.line("cols = first_col + tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]")
            self._mask("col_mask", "cols < n_cols")
            yield
        self.out.will_reread = False

    def _mask(self, name: str, condition: str) -> None:
        self.out.line(
            f"{name} = ({condition}) | WHOLE_TILES" if self._tuning.drop_masks else f"{name} = {condition}"
        )

    def _padded(self, fold: Fold) -> str:
        """The fold's operand, with the lanes past the end of the row made harmless."""
        return f"tl.where(col_mask, {self.out.code(fold.operands[0])}, {_neutral(fold)})"


def _neutral(fold: Fold) -> str:
    return literal(REDUCTIONS[fold.reduction].neutral[fold.kind])
