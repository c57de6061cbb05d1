"""First guesses at launch parameters, and the limits that later ones stay within."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.axes import extent
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.sizes import product

if TYPE_CHECKING:
    from kcopilot.proposers.builtin.fusion.kernel import Kernel

LOOP_TILE = 4096
_LARGEST_TILE = 32768
_ROW_TILE = 2048
REGISTER_TILE = 16384
_MOST_PER_THREAD = 64
"""Beyond this many elements a thread spills, and the compiler takes many seconds."""
_THREAD_LIMIT = 1024
FEWEST_ADJACENT = 32
"""Rows side by side in memory that a tile needs to fill a 128-byte cache line."""
SHORTEST_SIDE = 16
"""Of a tile that tensor cores take."""
_LONG_PRODUCT = 1024
_MOST_SPLITS = 1024
_WORTH_A_LAUNCH = 32
"""Tiles. One program gets through fewer in about the time that a second launch would take."""
_WAVES = 4
"""Programs for each processor that it takes to keep the memory system busy."""
_LARGE_WINDOW = 64
"""Taps. Past this, one window for each thread was measured to be fastest."""
_TALL_WINDOW = 8


def power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


def taps(kernel: Kernel) -> int:
    return max((extent(window.inner).traced for window in kernel.windows), default=1)


def first_tuning(kernel: Kernel, gpu: Gpu) -> Tuning:
    if kernel.dot:
        return _first_for_product(kernel, gpu)
    # Small problems get smaller tiles, so that every processor has some.
    most_rows = power_of_two((kernel.count / kernel.column_count).traced // (2 * gpu.processors))
    if kernel.windows and not kernel.columns:
        # Each element has a whole window of loads in flight.
        if taps(kernel) > _LARGE_WINDOW:
            warps = 8 if most_rows >= 8 * gpu.warp_size else 4
            return Tuning(block_rows=warps * gpu.warp_size, warps=warps)
        return Tuning(block_rows=max(min(512, most_rows), 4 * gpu.warp_size), warps=4)
    if kernel.shares_operands:
        # Every thread loads 16 bytes of what repeats. The tiles below it run next, and find that in L2.
        rows = min(power_of_two(kernel.row_count.traced), 4)
        return Tuning(block_rows=rows, block_cols=1024, warps=8, band=8)
    if kernel.columns and not kernel.takes_rows:
        cols = min(
            power_of_two(kernel.column_count.traced),
            max(64, LOOP_TILE // power_of_two(kernel.row_count.traced)),
        )
        rows = min(power_of_two(kernel.row_count.traced), LOOP_TILE // cols)
        return Tuning(block_rows=rows, block_cols=cols, warps=max(rows * cols // (16 * gpu.warp_size), 1))
    if not kernel.columns:
        # Two 16-byte loads a thread.
        is_half = any(tensor.dtype in ("float16", "bfloat16") for tensor in kernel.reads)
        return Tuning(block_rows=max(min(2048 if is_half else 1024, most_rows), 4 * gpu.warp_size), warps=4)
    block_rows, block_cols = _first_tile(kernel, most_rows)
    per_thread = (
        8 if kernel.windows or kernel.downs else 32 if kernel.rows_are_adjacent and not block_cols else 16
    )
    width = block_cols or power_of_two(kernel.column_count.largest)
    if taps(kernel) >= _TALL_WINDOW and width <= gpu.warp_size and not kernel.rows_are_adjacent:
        # A thread holds a column of a window. More than two each were measured to be slower.
        block_rows, per_thread = min(block_rows, 16 * gpu.warp_size // width), 2
    threads = block_rows * width // per_thread
    warps = min(max(threads // gpu.warp_size, 1), 16)
    return Tuning(block_rows=block_rows, block_cols=block_cols, warps=warps)


def _first_for_product(kernel: Kernel, gpu: Gpu) -> Tuning:
    """A square tile of 128 where the product is large enough, and a smaller one until the GPU is full."""
    assert kernel.dot
    rows, cols = (
        max(min(power_of_two(n.traced), 128), SHORTEST_SIDE) for n in (kernel.row_count, kernel.column_count)
    )
    tuning = Tuning(block_rows=rows, block_cols=None if kernel.folds else cols, warps=4)
    # In a long loop the operands' way from L2 is the limit, and a taller tile fetches less for each product.
    taller = tuning.model_copy(update={"block_rows": 256})
    is_long = (
        kernel.dot.inner[0].size.traced >= _LONG_PRODUCT and not kernel.phases and _accumulators(kernel) == 1
    )
    if (
        is_long
        and kernel.row_count.traced >= 1024
        and cols >= 32
        and programs(kernel, taller) >= _WAVES * gpu.processors
    ):
        tuning = taller if tile_columns(kernel, taller) <= 128 else tuning
    for side in ("block_rows",) if kernel.folds else ("block_cols", "block_rows"):
        if 4 * programs(kernel, tuning) < 3 * gpu.processors and getattr(tuning, side) > 64:
            tuning = tuning.model_copy(update={side: 64})
    warps = 8 if tuning.block_rows * tile_columns(kernel, tuning) * _accumulators(kernel) > 128 * 64 else 4
    # 128 bytes of each row, which is the width of shared memory's banks.
    whole = kernel.dot.inner[0].size.traced // product(axis.size for axis in kernel.phases).traced
    depth = max(min(128 // _operand_bytes(kernel), power_of_two(whole)), SHORTEST_SIDE)
    stages = 2 if whole <= 2 * depth else 3
    is_wide = tuning.block_cols and kernel.column_count.traced > 8 * tuning.block_cols
    band = 8 if is_wide and kernel.row_count.traced > tuning.block_rows else None
    tuning = tuning.model_copy(update={"warps": warps, "block_depth": depth, "stages": stages, "band": band})
    while _shared_bytes(kernel, tuning) > gpu.shared_per_block and depth > SHORTEST_SIDE:
        tuning = tuning.model_copy(update={"block_depth": (depth := depth // 2)})
    return tuning.model_copy(update={"registers": register_limit(kernel, tuning, gpu)})


def register_limit(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> int | None:
    """With two programs on a processor, one multiplies while the other finishes its tile."""
    threads = tuning.warps * gpu.warp_size
    limit = gpu.registers_per_processor // (2 * threads)
    held = tuning.block_rows * tile_columns(kernel, tuning) * _accumulators(kernel) // threads
    fits = 2 * held <= limit < 255 and 2 * _shared_bytes(kernel, tuning) < gpu.shared_per_processor
    return limit if fits else None


def _operand_bytes(kernel: Kernel) -> int:
    return 2 if any(load.for_dot and "16" in load.tensor.dtype for load in kernel.loads) else 4


def _accumulators(kernel: Kernel) -> int:
    """Tiles that a product's kernel holds at once."""
    assert kernel.dot
    return 1 + (kernel.dot.precision != "tf32") + len(kernel.windows)


def _shared_bytes(kernel: Kernel, tuning: Tuning) -> int:
    assert kernel.dot and tuning.block_depth and tuning.stages
    step = (tuning.block_rows + tile_columns(kernel, tuning)) * tuning.block_depth * _operand_bytes(kernel)
    copies = {"halves": 2 * tuning.stages, "tf32x3": tuning.stages + 1}.get(
        kernel.dot.precision, tuning.stages
    )
    return step * copies


def _first_tile(kernel: Kernel, most_rows: int) -> tuple[int, int | None]:
    width, is_strided = power_of_two(kernel.column_count.largest), kernel.rows_are_adjacent
    fewest_rows = min(FEWEST_ADJACENT, power_of_two(kernel.row_count.traced)) if is_strided else 1
    # A single sweep gains nothing from holding a long row.
    room = REGISTER_TILE // _rows_held(kernel) if kernel.sweeps > 1 else LOOP_TILE
    if width * fewest_rows <= room and not kernel.splits:
        return max(min((LOOP_TILE if is_strided else _ROW_TILE) // width, most_rows), fewest_rows), None
    # Longer runs of adjacent rows waste less of a cache line at their ends.
    rows = max(min(4 * FEWEST_ADJACENT, most_rows), fewest_rows) if is_strided else 1
    return rows, min(width, LOOP_TILE // rows)


def can_sum_rows(kernel: Kernel, gpu: Gpu) -> bool:
    """Whether it holds whole rows, with room for a row of running sums."""
    fits = kernel.column_count.largest <= REGISTER_TILE // 2 and not kernel.rows_are_adjacent
    return fits and first_tuning(kernel, gpu).block_cols is None


def _rows_held(kernel: Kernel) -> int:
    """By how much a kernel that loads many tensors must shrink its tile."""
    return power_of_two((sum(map(kernel.spans_columns, kernel.loads)) + 2) // 3)


def first_splits(kernel: Kernel, gpu: Gpu) -> int | None:
    """Splitting costs a launch, and a further read for each sweep, so it waits until the GPU is half idle."""
    tuning = first_tuning(kernel, gpu)
    is_idle = programs(kernel, tuning) * kernel.sweeps < gpu.processors
    return useful_splits(kernel, gpu) if is_idle and _tiles_each(kernel, tuning) >= _WORTH_A_LAUNCH else None


def useful_splits(kernel: Kernel, gpu: Gpu) -> int | None:
    """Enough to fill the GPU, while each program keeps a few tiles to itself."""
    tuning = first_tuning(kernel, gpu)
    wanted = power_of_two(_WAVES * gpu.processors // programs(kernel, tuning))
    splits = min(wanted, power_of_two(_tiles_each(kernel, tuning) // 4), _MOST_SPLITS)
    return splits if tuning.block_cols and splits >= 2 else None


def _tiles_each(kernel: Kernel, tuning: Tuning) -> int:
    return kernel.column_count.traced * tuning.block_rows // LOOP_TILE


def programs(kernel: Kernel, tuning: Tuning) -> int:
    down = -(-kernel.row_count.traced // tuning.block_rows)
    across = 1 if kernel.takes_rows else -(-kernel.column_count.traced // tile_columns(kernel, tuning))
    return (
        down * across * (kernel.splits or 1) * (kernel.count / kernel.row_count / kernel.column_count).traced
    )


def tile_columns(kernel: Kernel, tuning: Tuning) -> int:
    return tuning.block_cols or power_of_two(
        max(kernel.column_count.largest, SHORTEST_SIDE if kernel.dot else 1)
    )


def is_reasonable(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> bool:
    """Whether every thread has work, no tile is mostly padding, and the registers can hold it."""
    tile, threads = tuning.block_rows * tile_columns(kernel, tuning), tuning.warps * gpu.warp_size
    if kernel.dot:
        return _suits_tensor_cores(kernel, tuning, gpu)
    if kernel.downs and (tuning.block_cols or tile > 16 * threads):
        return False
    # A tile and its working copy must leave half of the register file for addresses and the like.
    fits = tile * _rows_held(kernel) <= min(_LARGEST_TILE, gpu.registers_per_processor // 2)
    most = _MOST_PER_THREAD // (4 if kernel.windows else _rows_held(kernel) if kernel.takes_rows else 2)
    return (
        0 < threads <= _THREAD_LIMIT
        and threads <= tile <= threads * most
        and fits
        and tuning.block_rows <= power_of_two(kernel.row_count.traced)
        and tile_columns(kernel, tuning) <= power_of_two(kernel.column_count.largest)
    )


def _suits_tensor_cores(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> bool:
    assert kernel.dot and tuning.block_depth and tuning.stages
    sides = (tuning.block_rows, tile_columns(kernel, tuning), tuning.block_depth)
    sizes = (kernel.row_count.traced, kernel.column_count.traced, kernel.dot.inner[0].size.traced)
    per_thread = sides[0] * sides[1] // max(tuning.warps * gpu.warp_size, 1)
    return (
        all(
            SHORTEST_SIDE <= side <= power_of_two(max(size, SHORTEST_SIDE))
            for side, size in zip(sides, sizes, strict=True)
        )
        # Hopper's products take four warps and 64 rows at a time.
        and tuning.warps in (4, 8)
        and 64 <= tuning.block_rows <= 256
        and per_thread >= 8
        and per_thread * _accumulators(kernel) <= 128
        and 2 <= tuning.stages <= 6
        and _shared_bytes(kernel, tuning) <= gpu.shared_per_block
    )
