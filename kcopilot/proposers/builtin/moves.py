"""A recipe's neighbours: each applies one skill to one kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.recipe import Recipe, Tuning
from kcopilot.proposers.builtin.tuning import (
    FEWEST_ADJACENT,
    LOOP_TILE,
    is_reasonable,
    tile_columns,
    useful_splits,
)

_SHARE_WORTH_TUNING = 0.2
"""Of the heaviest kernel's traffic."""
_MOST_KERNELS = 3


@dataclass(frozen=True)
class Move:
    skill: str
    idea: str
    recipe: Recipe


def moves(
    recipe: Recipe, tunings: dict[Kernel, Tuning], names: dict[Kernel, str], gpu: Gpu
) -> Iterator[Move]:
    """The heaviest kernel first, and for each kernel the most promising first."""
    kernels = sorted(tunings, key=_traffic, reverse=True)[:_MOST_KERNELS]
    for kernel in kernels:
        if _traffic(kernel) < _SHARE_WORTH_TUNING * _traffic(kernels[0]):
            break
        where = f" in {names[kernel]}" if len(tunings) > 1 else ""
        for skill, idea, change in _changes(kernel, tunings[kernel], gpu):
            if isinstance(change, Tuning):
                update: dict[str, object] = {"tunings": {**recipe.tunings, kernel.key: change}}
            else:
                splits = {fold.origin.key: change for fold in kernel.folds}
                # The kernel that finishes the reduction inherits this key, but not its shape.
                others = {key: tuning for key, tuning in recipe.tunings.items() if key != kernel.key}
                update = {"splits": {**recipe.splits, **splits}, "tunings": others}
            update["steps"] = [*recipe.steps, f"{skill}: {idea}{where}"]
            yield Move(skill, f"{idea}{where}", recipe.model_copy(update=update))


def _traffic(kernel: Kernel) -> int:
    return kernel.row_count.traced * kernel.column_count.traced


def _changes(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> Iterator[tuple[str, str, Tuning | int]]:
    """A skill, the idea, and either a new tuning or a number of splits."""
    if kernel.softmaxes and tuning.block_cols and not tuning.online_softmax:
        idea = "Find the maximum and the normaliser in one sweep, which saves a read of the row"
        yield "online-softmax", idea, tuning.model_copy(update={"online_softmax": True})
    if kernel.columns and not kernel.splits and (splits := useful_splits(kernel, gpu)):
        yield "split-reduction", f"Share each row among up to {splits} programs", splits
    for skill, idea, update in _reshapings(kernel, tuning):
        if is_reasonable(kernel, changed := tuning.model_copy(update=update), gpu):
            yield skill, idea, changed
    if not tuning.cache_hints:
        idea = "Tell the cache which data is read once and which again"
        yield "cache-hints", idea, tuning.model_copy(update={"cache_hints": True})
    tile = (tuning.block_rows, tile_columns(kernel, tuning))
    is_even = kernel.row_count.traced % tile[0] == 0 and kernel.column_count.traced % tile[1] == 0
    if is_even and not tuning.drop_masks:
        idea = "Skip the bounds checks when the sizes are whole numbers of tiles"
        yield "drop-masks", idea, tuning.model_copy(update={"drop_masks": True})
    if kernel.splits and kernel.splits * 2 <= min(LOOP_TILE, kernel.column_count.traced // tile[1]):
        yield "split-reduction", f"Share each row among up to {kernel.splits * 2} programs", kernel.splits * 2


def _reshapings(kernel: Kernel, tuning: Tuning) -> Iterator[tuple[str, str, dict[str, object]]]:
    """Changes to the tile and the threads that share it. Some will not fit."""
    rows, cols, warps = tuning.block_rows, tuning.block_cols, tuning.warps
    if cols and kernel.sweeps > 1 and not kernel.splits:
        idea = "Hold the whole row in registers, so that it is read once"
        fewer = min(rows, FEWEST_ADJACENT if kernel.rows_are_adjacent else 1)
        held: dict[str, object] = {"block_cols": None, "online_softmax": False, "warps": 32}
        yield "row-in-registers", idea, {**held, "block_rows": fewer}
    for scale in (2, 0.5):
        new_rows, new_warps = int(rows * scale), int(warps * scale)
        if not kernel.columns:
            yield (
                "tune-block-size",
                f"Give each program {new_rows} elements, not {rows}",
                {"block_rows": new_rows},
            )
        elif cols:
            new_cols = int(cols * scale)
            yield (
                "tune-block-size",
                f"Step {new_cols} columns at a time, not {cols}",
                {"block_cols": new_cols or 1},
            )
        yield (
            "tune-warps",
            f"Run each program on {_some(new_warps, 'warp')}, not {warps}",
            {"warps": new_warps},
        )
        if kernel.columns:
            idea = f"Give each program {_some(new_rows, 'row')}, not {rows}"
            yield "rows-per-program", idea, {"block_rows": new_rows}
    if not cols and kernel.column_count.traced * rows > 2 * LOOP_TILE and rows < LOOP_TILE:
        idea = f"Loop over the row {LOOP_TILE // rows} columns at a time, so that more programs fit at once"
        yield "tune-block-size", idea, {"block_cols": LOOP_TILE // rows, "warps": 8}


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
