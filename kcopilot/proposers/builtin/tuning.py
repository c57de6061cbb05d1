"""First guesses at launch parameters, and the limits that later ones stay within."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.recipe import Tuning

if TYPE_CHECKING:
    from kcopilot.proposers.builtin.fusion.kernel import Kernel

LOOP_TILE = 4096
LARGEST_TILE = 32768
_ROW_TILE = 2048
_REGISTER_TILE = 16384
_MOST_PER_THREAD = 64
"""Beyond this many elements a thread spills, and the compiler takes many seconds."""
_THREAD_LIMIT = 1024
_FEWEST_ADJACENT = 32
"""Rows side by side in memory that a tile needs to fill a 128-byte cache line."""
_MOST_SPLITS = 1024
_WAVES = 4
"""Programs for each processor that it takes to keep the memory system busy."""


def power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


def first_tuning(kernel: Kernel, gpu: Gpu) -> Tuning:
    rows, width = kernel.row_count.traced, power_of_two(kernel.column_count.traced)
    # Small problems get smaller tiles, so that every processor has one.
    spread = power_of_two(rows // (2 * gpu.processors))
    if not kernel.columns:
        is_half = any(tensor.dtype in ("float16", "bfloat16") for tensor in kernel.reads)
        block = max(min(2048 if is_half else 1024, spread), 4 * gpu.warp_size)
        return Tuning(block_rows=block, warps=4)
    fewest_rows = min(_FEWEST_ADJACENT, power_of_two(rows)) if kernel.rows_are_adjacent else 1
    # A single sweep gains nothing from holding a long row.
    limit = _REGISTER_TILE // _rows_held(kernel) if kernel.sweeps > 1 else LOOP_TILE
    block_cols = None
    if kernel.splits or width * fewest_rows > limit:
        block_cols = min(width, LOOP_TILE // fewest_rows)
    tile = LOOP_TILE if kernel.rows_are_adjacent else _ROW_TILE
    block_rows = max(min(tile // (block_cols or width), spread), fewest_rows)
    per_thread = 32 if kernel.rows_are_adjacent else 16
    warps = block_rows * (block_cols or width) // (per_thread * gpu.warp_size)
    return Tuning(block_rows=block_rows, block_cols=block_cols, warps=min(max(warps, 1), 16))


def _rows_held(kernel: Kernel) -> int:
    """Roughly how many registers each element takes, in pairs of loaded values."""
    return power_of_two((sum(map(kernel.spans_columns, kernel.loads)) + 2) // 3)


def first_splits(kernel: Kernel, gpu: Gpu) -> int | None:
    """Splitting costs a launch, and a further read for each sweep, so it waits until the GPU is half idle."""
    is_idle = programs(kernel, first_tuning(kernel, gpu)) * kernel.sweeps < gpu.processors
    return useful_splits(kernel, gpu) if is_idle else None


def useful_splits(kernel: Kernel, gpu: Gpu) -> int | None:
    """Enough to fill the GPU, while each program keeps a few tiles to itself."""
    tuning = first_tuning(kernel, gpu)
    wanted = power_of_two(_WAVES * gpu.processors // programs(kernel, tuning))
    tiles = kernel.column_count.traced * tuning.block_rows // LOOP_TILE
    splits = min(wanted, power_of_two(tiles // 4), _MOST_SPLITS)
    return splits if tuning.block_cols and splits >= 2 else None


def programs(kernel: Kernel, tuning: Tuning) -> int:
    return -(-kernel.row_count.traced // tuning.block_rows) * (kernel.splits or 1)


def tile_columns(kernel: Kernel, tuning: Tuning) -> int:
    return tuning.block_cols or power_of_two(kernel.column_count.traced)


def is_reasonable(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> bool:
    """Whether every thread has work, no tile is mostly padding, and the registers can hold it."""
    tile, threads = tuning.block_rows * tile_columns(kernel, tuning), tuning.warps * gpu.warp_size
    # A tile and its working copy must leave half of the register file for addresses and the like.
    fits = tile * _rows_held(kernel) <= min(LARGEST_TILE, gpu.registers_per_processor // 2)
    most = _MOST_PER_THREAD // (_rows_held(kernel) if kernel.columns else 2)
    return (
        0 < threads <= _THREAD_LIMIT
        and threads <= tile <= threads * most
        and fits
        and tuning.block_rows <= power_of_two(kernel.row_count.traced)
        and tile_columns(kernel, tuning) <= power_of_two(kernel.column_count.traced)
    )
