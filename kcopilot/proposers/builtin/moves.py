"""A recipe's neighbours: each applies one skill to one kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.recipe import Recipe, Tuning
from kcopilot.proposers.builtin.traits import traits
from kcopilot.proposers.builtin.tuning import (
    FEWEST_ADJACENT,
    LOOP_TILE,
    is_reasonable,
    register_limit,
    taps,
    tile_columns,
    useful_splits,
)

_SHARE_WORTH_TUNING = 0.2
"""Of the heaviest kernel's traffic."""
_MOST_KERNELS = 3
_SHARE_THAT_SHOWS = 0.05
"""Of all the kernels' traffic. In a deep network no one kernel's tuning would show in the time."""

_Reshaping = tuple[str, str, str, dict[str, object]]
"""A skill, the way, the idea and the fields of the tuning."""


@dataclass(frozen=True)
class Move:
    skill: str
    idea: str
    recipe: Recipe
    way: str = ""
    kernels: tuple[str, ...] = ()
    """Both as in an `Offer`."""


class _Change(NamedTuple):
    skill: str
    way: str
    idea: str
    to: dict[str, object] | int
    """Either fields of the tuning, or a number of splits."""


def moves(
    recipe: Recipe, tunings: dict[Kernel, Tuning], names: dict[Kernel, str], gpu: Gpu
) -> Iterator[Move]:
    """The heaviest kernel first, and for each kernel the most promising first."""
    kernels = sorted(tunings, key=traffic, reverse=True)[:_MOST_KERNELS]
    if traffic(kernels[0]) < _SHARE_THAT_SHOWS * sum(map(traffic, tunings)):
        return
    for kernel in kernels:
        if traffic(kernel) < _SHARE_WORTH_TUNING * traffic(kernels[0]):
            break
        where = f" in {names[kernel]}" if len(tunings) > 1 else ""
        words = traits(kernel, tunings[kernel], gpu)
        for skill, way, idea, change in _changes(kernel, tunings[kernel], gpu):
            if isinstance(change, dict):
                tuning = tunings[kernel].model_copy(update=change)
                update: dict[str, object] = {"tunings": {**recipe.tunings, kernel.key: tuning}}
            else:
                splits = {fold.origin.key: change for fold in kernel.folds}
                # The kernel that finishes the reduction inherits this key, but not its shape.
                others = {key: tuning for key, tuning in recipe.tunings.items() if key != kernel.key}
                update = {"splits": {**recipe.splits, **splits}, "tunings": others}
            update["steps"] = [*recipe.steps, f"{skill}: {idea}{where}"]
            changed = recipe.model_copy(update=update)
            yield Move(skill, f"{idea}{where}", changed, f"{way} {words}", (names[kernel],))


def traffic(kernel: Kernel) -> int:
    """In elements. Tensor cores do a hundred multiply-adds in about the time that memory moves one."""
    depth = kernel.dot.inner[0].size.traced if kernel.dot else 0
    return kernel.count.traced * taps(kernel) * (1 + depth // 100)


def _changes(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> Iterator[_Change]:
    if kernel.product_mask and not tuning.skip_masked:
        idea = "Multiply nothing in a tile that the mask discards whole"
        yield _Change("skip-masked-work", "skip", idea, {"skip_masked": True})
    if kernel.dot:
        for skill, way, idea, update in _product_reshapings(kernel, tuning):
            if is_reasonable(kernel, changed := tuning.model_copy(update=update), gpu):
                yield _Change(skill, way, idea, update | {"registers": register_limit(kernel, changed, gpu)})
        return
    if kernel.softmaxes and tuning.block_cols and not tuning.online_softmax:
        idea = "Find the maximum and the normaliser in one sweep, which saves a read of the row"
        yield _Change("online-softmax", "online", idea, {"online_softmax": True})
    if kernel.folds and not (kernel.splits or kernel.scans) and (splits := useful_splits(kernel, gpu)):
        yield _Change("split-reduction", "split", f"Share each row among up to {splits} programs", splits)
    for skill, way, idea, update in _reshapings(kernel, tuning):
        if is_reasonable(kernel, tuning.model_copy(update=update), gpu):
            yield _Change(skill, way, idea, update)
    held = sum(map(kernel.spans_columns, kernel.loads)) * tuning.block_rows * tile_columns(kernel, tuning)
    if kernel.downs and not tuning.stages and 2 * 4 * held <= gpu.shared_per_block:
        yield _Change(
            "pipeline-stages", "prefetch", "Fetch the next rows while working on these", {"stages": 2}
        )
    if not tuning.cache_hints:
        idea = "Tell the cache which data is read once and which again"
        yield _Change("cache-hints", "hint", idea, {"cache_hints": True})
    tile = (tuning.block_rows, tile_columns(kernel, tuning))
    is_even = kernel.row_count.traced % tile[0] == 0 and kernel.column_count.traced % tile[1] == 0
    if is_even and not tuning.drop_masks:
        idea = "Skip the bounds checks when the sizes are whole numbers of tiles"
        yield _Change("drop-masks", "unmask", idea, {"drop_masks": True})
    if kernel.splits and (more := kernel.splits * 2) <= min(LOOP_TILE, kernel.column_count.traced // tile[1]):
        yield _Change("split-reduction", "more-splits", f"Share each row among up to {more} programs", more)


def _reshapings(kernel: Kernel, tuning: Tuning) -> Iterator[_Reshaping]:
    """Changes to the tile and the threads that share it. Some will not fit."""
    rows, cols, warps = tuning.block_rows, tuning.block_cols, tuning.warps
    if cols and (kernel.sweeps > 1 or kernel.scans) and not kernel.splits:
        idea = "Hold the whole row in registers, so that it is read once"
        fewer = min(rows, FEWEST_ADJACENT if kernel.rows_are_adjacent else 1)
        held: dict[str, object] = {"block_cols": None, "online_softmax": False, "warps": 32}
        yield "row-in-registers", "hold", idea, {**held, "block_rows": fewer}
    for scale, way in ((2, "more"), (0.5, "fewer")):
        new_rows, new_warps = int(rows * scale), int(warps * scale)
        if not kernel.columns:
            idea = f"Give each program {new_rows} elements, not {rows}"
            yield "tune-block-size", f"{way}-rows", idea, {"block_rows": new_rows}
        elif cols:
            idea = f"Step {int(cols * scale)} columns at a time, not {cols}"
            yield "tune-block-size", f"{way}-columns", idea, {"block_cols": int(cols * scale) or 1}
        idea = f"Run each program on {_some(new_warps, 'warp')}, not {warps}"
        yield "tune-warps", f"{way}-warps", idea, {"warps": new_warps}
        if kernel.columns:
            idea = f"Give each program {_some(new_rows, 'row')}, not {rows}"
            yield "rows-per-program", f"{way}-rows", idea, {"block_rows": new_rows}
    if not cols and kernel.column_count.traced * rows > 2 * LOOP_TILE and rows < LOOP_TILE:
        idea = f"Loop over the row {LOOP_TILE // rows} columns at a time, so that more programs fit at once"
        yield "tune-block-size", "loop", idea, {"block_cols": LOOP_TILE // rows, "warps": 8}


def _product_reshapings(kernel: Kernel, tuning: Tuning) -> Iterator[_Reshaping]:
    rows, cols, warps = tuning.block_rows, tile_columns(kernel, tuning), tuning.warps
    depth, stages = tuning.block_depth or 0, tuning.stages or 0
    # A larger tile loads less for each product, and a smaller one lets programs hide each other's waits.
    for way, new_rows, new_cols in (
        ("more-rows", rows * 2, cols),
        ("more-columns", rows, cols * 2),
        ("fewer-rows", rows // 2, cols),
        ("fewer-columns", rows, cols // 2),
    ):
        if tuning.block_cols or new_cols == cols:
            tile = {"block_rows": new_rows, "block_cols": tuning.block_cols and new_cols}
            idea = f"Give each program a tile of {new_rows} by {new_cols}, not {rows} by {cols}"
            yield "tune-block-size", way, idea, {**tile, "warps": 8 if way.startswith("more") else 4}
    for way, new_stages in (("more-stages", stages + 1), ("fewer-stages", stages - 1)):
        idea = f"Keep the operands of {new_stages} steps in shared memory, not {stages}"
        yield "pipeline-stages", way, idea, {"stages": new_stages}
    idea = f"Take steps of {depth // 2}, not {depth}, and keep more of them in flight"
    yield "pipeline-stages", "shorter-steps", idea, {"block_depth": depth // 2, "stages": stages + 2}
    idea = f"Take steps of {depth * 2}, not {depth}"
    yield "tune-block-size", "longer-steps", idea, {"block_depth": depth * 2}
    idea = f"Run each program on {12 - warps} warps, not {warps}"
    yield "tune-warps", "more-warps" if warps == 4 else "fewer-warps", idea, {"warps": 12 - warps}
    if tuning.band and kernel.row_count.traced > rows * tuning.band:
        idea = f"Go {tuning.band * 2} tiles down before moving across, not {tuning.band}"
        yield "grouped-tile-order", "taller-band", idea, {"band": tuning.band * 2}


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
