"""Wraps its kernel in a registered custom operator."""

import torch
import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def leaky_scale(x_ptr, y_ptr, n, slope, gain, BLOCK: tl.constexpr):
    idx = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = idx < n
    x = tl.load(x_ptr + idx, mask=live)
    tl.store(y_ptr + idx, tl.where(x > 0, x, x * slope) * gain, mask=live)


@torch.library.custom_op("verdicts::leaky", mutates_args=())
def leaky(x: torch.Tensor, slope: float, gain: float) -> torch.Tensor:
    y = torch.empty_like(x)
    leaky_scale[(triton.cdiv(x.numel(), 4096),)](x, y, x.numel(), slope, gain, BLOCK=4096)
    return y


class ModelNew(nn.Module):
    def __init__(self, slope, gain):
        super().__init__()
        self.slope = slope
        self.gain = gain

    def forward(self, x):
        return leaky(x.contiguous(), self.slope, self.gain)
