"""The sum of each column."""

import torch
import triton
import triton.language as tl

SHAPE = (4096, 16384)
SMALL_SIZES = {"SHAPE": (20, 24)}


class Model(torch.nn.Module):
    def forward(self, x):
        return x.sum(dim=0)


def get_inputs():
    return [torch.rand(SHAPE)]


def get_init_inputs():
    return []


# Candidate
COLUMNS = 32
ROWS = 128
WARPS = 4


@triton.jit
def column_sum(x_ptr, y_ptr, height, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    columns = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for first in range(0, height, ROWS):
        rows = first + tl.arange(0, ROWS)[:, None]
        live = (rows < height) & (columns[None, :] < width)
        total += tl.load(x_ptr + rows * width + columns[None, :], mask=live, other=0.0)
    tl.store(y_ptr + columns, tl.sum(total, axis=0), mask=columns < width)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        y = x.new_empty(x.shape[1])
        column_sum[(triton.cdiv(y.numel(), COLUMNS),)](x, y, *x.shape, ROWS, COLUMNS, num_warps=WARPS)
        return y
