"""Row mean in two stages: partial sums per chunk, then a second kernel that adds the partials."""

import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def chunk_sums(x_ptr, part_ptr, n_cols, chunks, BLOCK: tl.constexpr):
    row, chunk = tl.program_id(0), tl.program_id(1)
    cols = chunk * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * n_cols + cols, mask=cols < n_cols, other=0.0)
    tl.store(part_ptr + row * chunks + chunk, tl.sum(x, axis=0))


@triton.jit
def finish_mean(part_ptr, y_ptr, n_cols, chunks, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    idx = tl.arange(0, BLOCK)
    parts = tl.load(part_ptr + row * chunks + idx, mask=idx < chunks, other=0.0)
    tl.store(y_ptr + row, tl.sum(parts, axis=0) / n_cols)


class ModelNew(nn.Module):
    def forward(self, x):
        x = x.contiguous()
        rows, n_cols = x.shape
        chunks = triton.cdiv(n_cols, 4096)
        parts, y = x.new_empty(rows, chunks), x.new_empty(rows)
        chunk_sums[(rows, chunks)](x, parts, n_cols, chunks, BLOCK=4096)
        finish_mean[(rows,)](parts, y, n_cols, chunks, BLOCK=triton.next_power_of_2(chunks))
        return y
