"""Online softmax over long rows, for KernelBench level 1 problem 23."""

import torch
import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, y_ptr, width, BLOCK: tl.constexpr):
    start = tl.program_id(0).to(tl.int64) * width
    lanes = tl.arange(0, BLOCK)
    top, total = float("-inf"), 0.0
    for first in range(0, width, BLOCK):
        x = tl.load(x_ptr + start + first + lanes, mask=first + lanes < width, other=float("-inf"))
        new_top = tl.maximum(top, tl.max(x, axis=0))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(x - new_top), axis=0)
        top = new_top
    for first in range(0, width, BLOCK):
        live = first + lanes < width
        x = tl.load(x_ptr + start + first + lanes, mask=live)
        tl.store(y_ptr + start + first + lanes, tl.exp(x - top) / total, mask=live)


class ModelNew(nn.Module):
    def forward(self, x):
        y = torch.empty_like(x)
        kernel[(x.shape[0],)](x, y, x.shape[1], BLOCK=8192, num_warps=16)
        return y
