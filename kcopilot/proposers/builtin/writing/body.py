"""The shapes that a kernel's body takes: one tile that stays in registers, or sweeps over long rows."""

from collections.abc import Iterator
from contextlib import contextmanager

from kcopilot.proposers.builtin.functions import REDUCTIONS, SCANS
from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.fusion.kernel import Expression, Fold, Kernel, Running
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.writing.loops import Loops
from kcopilot.proposers.builtin.writing.statements import TYPES
from kcopilot.proposers.builtin.writing.text import literal

_FIND_TILE = """
@triton.jit
def find_tile(program, down, across, BAND: tl.constexpr):
    # Programs go down a band of tiles before they move across, so those that run together share operands.
    first_row = program // (BAND * across) * BAND
    height = tl.minimum(down - first_row, BAND)
    place = program % (BAND * across)
    return first_row + place % height, place // height
"""


class Body:
    def __init__(self, kernel: Kernel, tuning: Tuning) -> None:
        self.out = Loops(kernel, tuning)
        self._kernel, self._tuning = kernel, tuning
        self._online = kernel.softmaxes if tuning.online_softmax and tuning.block_cols else {}
        if kernel.downs:
            self._rows_in_turn()
            return
        row_tile, col_tile = self._place()
        if not kernel.columns:
            self.out.line(f"offsets = {row_tile} * BLOCK + tl.arange(0, BLOCK)")
            if kernel.windows:
                self.out.line(
                    "# Neighbouring threads take neighbouring elements, so each tap reads few cache lines."
                )
                self.out.line("offsets = tl.max_contiguous(offsets, 1)")
            self._mask("mask", "offsets < n_elements")
            self._whole_tile()
            return
        self.out.line(f"rows = {row_tile} * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]")
        self._mask("row_mask", "rows < n_rows")
        for bound in kernel.bounds:
            self.out.update("row_mask &=", self.out.code(bound))
        if tuning.block_cols and kernel.takes_rows:
            self._sweeps()
            return
        if tuning.block_cols:
            self.out.line(f"cols = {col_tile} * BLOCK_COLS + tl.arange(0, BLOCK_COLS)[None, :]")
        else:
            self.out.line("cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]")
        self._mask("col_mask", "cols < n_cols")
        self._whole_tile()

    def _place(self) -> tuple[str, str]:
        """Which tile is this program's, down and across. Only a grid's first axis is long enough."""
        kernel, out = self._kernel, self.out
        is_tiled = bool(self._tuning.block_cols) and not kernel.takes_rows
        if not (kernel.batch or kernel.phases or is_tiled):
            return "tl.program_id(0).to(INDEX)", ""
        out.line("program = tl.program_id(0).to(INDEX)")
        if kernel.phases:
            count = extent(kernel.phases).traced
            out.line("# Results with the same remainder by the stride, their phase, meet the same taps.")
            out.line(f"program, phase = program // {count}, program % {count}")
        down = "tl.cdiv(n_rows, BLOCK_ROWS)" if kernel.columns else "tl.cdiv(n_elements, BLOCK)"
        across = "tl.cdiv(n_cols, BLOCK_COLS)"
        if kernel.batch:
            out.line(f"tiles = {down} * {across}" if is_tiled else f"tiles = {down}")
            out.line("batch, program = program // tiles, program % tiles")
        if not is_tiled:
            return "program", ""
        if self._tuning.band:
            out.signature.helpers[_FIND_TILE] = None
            out.update("row_tile, col_tile =", f"find_tile(program, {down}, {across}, BAND)")
        else:
            out.line(f"across = {across}")
            out.line("row_tile, col_tile = program // across, program % across")
        return "row_tile", "col_tile"

    def _whole_tile(self) -> None:
        kernel, out = self._kernel, self.out
        if kernel.dot and not kernel.windows:
            out.code(kernel.dot)
        if not (kernel.columns or kernel.windows):
            self._load_ahead()
        for item in kernel.expressions:
            if isinstance(item, Fold):
                out.assign(item, out.apply(REDUCTIONS[item.reduction].across, self._padded(item)))
            elif isinstance(item, Running):
                out.assign(item, self._scanned(item))
        for store in reversed(kernel.stores):
            if store not in kernel.downs:
                out.store(store)

    def _rows_in_turn(self) -> None:
        kernel, out = self._kernel, self.out
        out.line("program, n_programs = tl.program_id(0).to(INDEX), tl.num_programs(0).to(INDEX)")
        out.line("cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]")
        self._mask("col_mask", "cols < n_cols")
        out.hoist([item for item in kernel.loads if item.axes.isdisjoint(kernel.rows)], kernel.rows)
        sums = {store: out.name(store.value, "column_sums") for store in kernel.downs}
        for name in sums.values():
            out.line(f"{name} = tl.zeros([BLOCK_ROWS, BLOCK_COLS], tl.float32)")
        steps = "program * BLOCK_ROWS, n_rows, n_programs * BLOCK_ROWS"
        stages = self._tuning.stages
        with out.block(
            f"for first_row in {f'tl.range({steps}, num_stages={stages})' if stages else f'range({steps})'}:"
        ):
            out.line("rows = first_row + tl.arange(0, BLOCK_ROWS).to(INDEX)[:, None]")
            self._mask("row_mask", "rows < n_rows")
            self._load_ahead()
            self._whole_tile()
            for store, name in sums.items():
                out.update(f"{name} +=", f"tl.where(row_mask, {out.code(store.value.operands[0])}, 0.0)")
        for store, name in sums.items():
            out.assign(store.value, f"tl.sum({name}, axis=0, keep_dims=True)")
            out.store(store)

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
            results = [store.value for store in wide]
            out.hoist(results, kernel.columns)
            with self._sweep(results, will_reread=False):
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
        operands = [fold.operands[0] for fold in folds]
        out.hoist(operands, self._kernel.columns)
        running = {}
        for fold in folds:
            if fold in self._online:
                self._start_online(fold)
                continue
            running[fold] = out.signature.names.fresh(f"{fold.name}_so_far")
            out.line(
                f"{running[fold]} = tl.full([BLOCK_ROWS, BLOCK_COLS], {_neutral(fold)}, {TYPES[fold.kind]})"
            )
        with self._sweep(operands, will_reread):
            for fold in folds:
                if fold in self._online:
                    self._step_online(fold)
                    continue
                out.accumulate(running[fold], fold.reduction, self._padded(fold))
        for fold in folds:
            if fold in self._online:
                out.declare(fold, self._online[fold])
            else:
                out.assign(fold, out.apply(REDUCTIONS[fold.reduction].across, running[fold]))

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

    @contextmanager
    def _sweep(self, roots: list[Expression], will_reread: bool) -> Iterator[None]:
        """The loop in which to compute these. It carries their scans from tile to tile."""
        out, kernel = self.out, self._kernel
        scans = _scans_in_sweep(roots)
        carries = {scan: out.signature.names.fresh("carry") for scan in scans}
        for scan, carry in carries.items():
            out.line(f"{carry} = tl.full([BLOCK_ROWS, 1], {SCANS[scan.reduction][-1]}, tl.float32)")
        steps = (
            "split * BLOCK_COLS, n_cols, n_splits * BLOCK_COLS" if kernel.splits else "0, n_cols, BLOCK_COLS"
        )
        header, first = f"for first_col in range({steps}):", None
        if scans and scans[0].backwards:
            header, first = (
                "for done in range(0, n_cols, BLOCK_COLS):",
                "(n_cols - 1 - done) // BLOCK_COLS * BLOCK_COLS",
            )
        out.will_reread = will_reread
        with out.block(header):
            if first:
                out.line(f"first_col = {first}")
            out.line("cols = first_col + tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]")
            self._mask("col_mask", "cols < n_cols")
            for scan, carry in carries.items():
                scanned = out.assign(scan, f"{carry} {SCANS[scan.reduction][1]} {self._scanned(scan)}")
                last = "first_col" if scan.backwards else "first_col + BLOCK_COLS - 1"
                out.update(
                    f"{carry} =", f"tl.sum(tl.where(cols == {last}, {scanned}, 0.0), axis=1, keep_dims=True)"
                )
            yield
        out.will_reread = False

    def _scanned(self, scan: Running) -> str:
        function, _, neutral = SCANS[scan.reduction]
        tile = f"tl.where(col_mask, {self.out.code(scan.operands[0])}, {neutral})"
        return f"{function}({tile}, axis=1{', reverse=True' * scan.backwards})"

    def _mask(self, name: str, condition: str) -> None:
        self.out.line(
            f"{name} = ({condition}) | WHOLE_TILES" if self._tuning.drop_masks else f"{name} = {condition}"
        )

    def _padded(self, fold: Fold) -> str:
        """The fold's operand, with the lanes past the end of the row made harmless."""
        return f"tl.where(col_mask, {self.out.code(fold.operands[0])}, {_neutral(fold)})"


def _scans_in_sweep(roots: list[Expression]) -> list[Running]:
    """Those beneath a reduction belong to an earlier sweep."""
    found: dict[Expression, None] = dict.fromkeys(roots)
    for item in reversed(in_order(roots)):
        if item in found and not isinstance(item, Fold):
            found |= dict.fromkeys(item.operands)
    return [item for item in in_order(roots) if isinstance(item, Running) and item in found]


def _neutral(fold: Fold) -> str:
    return literal(REDUCTIONS[fold.reduction].neutral[fold.kind])
