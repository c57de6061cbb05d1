"""First guesses at launch parameters, and the limits that later ones stay within."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.recipe import Tuning

if TYPE_CHECKING:
    from kcopilot.proposers.builtin.fusion.kernel import Kernel

LOOP_TILE = 4096
_LARGEST_TILE = 32768
_ROW_TILE = 2048
_REGISTER_TILE = 16384
_MOST_PER_THREAD = 64
"""Beyond this many elements a thread spills, and the compiler takes many seconds."""
_THREAD_LIMIT = 1024
FEWEST_ADJACENT = 32
"""Rows side by side in memory that a tile needs to fill a 128-byte cache line."""
_MOST_SPLITS = 1024
_WORTH_A_LAUNCH = 32
"""Tiles. One program gets through fewer in about the time that a second launch would take."""
_WAVES = 4
"""Programs for each processor that it takes to keep the memory system busy."""


def power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


def first_tuning(kernel: Kernel, gpu: Gpu) -> Tuning:
    # Small problems get smaller tiles, so that every processor has some.
    most_rows = power_of_two(kernel.row_count.traced // (2 * gpu.processors))
    if not kernel.columns:
        # Two 16-byte loads a thread.
        is_half = any(tensor.dtype in ("float16", "bfloat16") for tensor in kernel.reads)
        return Tuning(block_rows=max(min(2048 if is_half else 1024, most_rows), 4 * gpu.warp_size), warps=4)
    block_rows, block_cols = _first_tile(kernel, most_rows)
    per_thread = 32 if kernel.rows_are_adjacent and not block_cols else 16
    threads = block_rows * (block_cols or power_of_two(kernel.column_count.traced)) // per_thread
    warps = min(max(threads // gpu.warp_size, 1), 16)
    return Tuning(block_rows=block_rows, block_cols=block_cols, warps=warps)


def _first_tile(kernel: Kernel, most_rows: int) -> tuple[int, int | None]:
    width, is_strided = power_of_two(kernel.column_count.traced), kernel.rows_are_adjacent
    fewest_rows = min(FEWEST_ADJACENT, power_of_two(kernel.row_count.traced)) if is_strided else 1
    # A single sweep gains nothing from holding a long row.
    room = _REGISTER_TILE // _rows_held(kernel) if kernel.sweeps > 1 else LOOP_TILE
    if width * fewest_rows <= room and not kernel.splits:
        return max(min((LOOP_TILE if is_strided else _ROW_TILE) // width, most_rows), fewest_rows), None
    # Longer runs of adjacent rows waste less of a cache line at their ends.
    rows = max(min(4 * FEWEST_ADJACENT, most_rows), fewest_rows) if is_strided else 1
    return rows, min(width, LOOP_TILE // rows)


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
    return -(-kernel.row_count.traced // tuning.block_rows) * (kernel.splits or 1)


def tile_columns(kernel: Kernel, tuning: Tuning) -> int:
    return tuning.block_cols or power_of_two(kernel.column_count.traced)


def is_reasonable(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> bool:
    """Whether every thread has work, no tile is mostly padding, and the registers can hold it."""
    tile, threads = tuning.block_rows * tile_columns(kernel, tuning), tuning.warps * gpu.warp_size
    # A tile and its working copy must leave half of the register file for addresses and the like.
    fits = tile * _rows_held(kernel) <= min(_LARGEST_TILE, gpu.registers_per_processor // 2)
    most = _MOST_PER_THREAD // (_rows_held(kernel) if kernel.columns else 2)
    return (
        0 < threads <= _THREAD_LIMIT
        and threads <= tile <= threads * most
        and fits
        and tuning.block_rows <= power_of_two(kernel.row_count.traced)
        and tile_columns(kernel, tuning) <= power_of_two(kernel.column_count.traced)
    )
