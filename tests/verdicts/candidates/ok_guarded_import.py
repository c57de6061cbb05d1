"""Row softmax that guards one helper import with try/except. The kernel runs on both branches."""

import torch
import torch.nn as nn
import triton
import triton.language as tl

try:
    from triton import next_power_of_2
except ImportError:

    def next_power_of_2(n):
        return 1 << (n - 1).bit_length()


@triton.jit
def softmax_rows(x_ptr, y_ptr, n_cols, BLOCK: tl.constexpr):
    start = tl.program_id(0) * n_cols
    cols = tl.arange(0, BLOCK)
    live = cols < n_cols
    x = tl.load(x_ptr + start + cols, mask=live, other=float("-inf"))
    e = tl.exp(x - tl.max(x, axis=0))
    tl.store(y_ptr + start + cols, e / tl.sum(e, axis=0), mask=live)


class ModelNew(nn.Module):
    def forward(self, x):
        x = x.contiguous()
        y = torch.empty_like(x)
        rows, n_cols = x.shape
        softmax_rows[(rows,)](x, y, n_cols, BLOCK=next_power_of_2(n_cols))
        return y
