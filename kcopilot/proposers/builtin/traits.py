"""A kernel in a few words, by which memory tells where a move has paid before."""

from kcopilot.core.hardware import Gpu
from kcopilot.proposers.builtin.fusion.kernel import Kernel
from kcopilot.proposers.builtin.recipe import Tuning
from kcopilot.proposers.builtin.tuning import programs, tile_columns

_VECTOR = 16
"""Triton loads whole vectors only where it knows a length to be a multiple of this."""
_SHORT_SUM, _LONG_SUM = 256, 2048
_FEW_WAVES = 8


def traits(kernel: Kernel, tuning: Tuning, gpu: Gpu) -> str:
    """Its family, then its traits: `product tf32 rows=128 columns=16 …`. Never a name of the task."""
    rows, cols = tuning.block_rows, tile_columns(kernel, tuning)
    flags = {"few-programs": programs(kernel, tuning) < _FEW_WAVES * gpu.processors}
    if kernel.dot:
        length = kernel.dot.inner[0].size.traced
        words = ["product", kernel.dot.precision, f"rows={rows}", f"columns={cols}", f"warps={tuning.warps}"]
        words += [f"step={tuning.block_depth}", f"stages={tuning.stages}"]
        flags |= {
            "short": length < _SHORT_SUM,
            "long": length >= _LONG_SUM,
            "reduces": bool(kernel.folds or kernel.windows),
        }
    else:
        words = [_family(kernel), f"each={rows * cols // (tuning.warps * gpu.warp_size)}"]
        flags |= {
            "looped": bool(kernel.takes_rows and tuning.block_cols),
            "rereads": bool(kernel.takes_rows and tuning.block_cols and kernel.sweeps > 1),
            "strided": bool(kernel.columns and kernel.rows_are_adjacent),
            "ragged": bool((kernel.column_count if kernel.columns else kernel.row_count).traced % _VECTOR),
        }
    return " ".join([*words, *(word for word, holds in flags.items() if holds)])


def _family(kernel: Kernel) -> str:
    if kernel.windows:
        return "window"
    if kernel.scans:
        return "scan"
    if kernel.folds:
        return "reduction"
    return "transpose" if kernel.columns and not kernel.shares_operands else "pointwise"
