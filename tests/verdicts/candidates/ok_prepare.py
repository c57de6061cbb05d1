"""Keeps weight and bias in one derived buffer, refreshed by prepare()."""

import torch
import torch.nn as nn
import triton
import triton.language as tl


class RowTooWide(ValueError):
    pass


@triton.jit
def layernorm_rows(x_ptr, w_ptr, b_ptr, y_ptr, width, eps, BLOCK: tl.constexpr):
    start = tl.program_id(0) * width
    cols = tl.arange(0, BLOCK)
    live = cols < width
    x = tl.load(x_ptr + start + cols, mask=live, other=0.0)
    centred = tl.where(live, x - tl.sum(x, axis=0) / width, 0.0)
    unit = centred / tl.sqrt(tl.sum(centred * centred, axis=0) / width + eps)
    y = unit * tl.load(w_ptr + cols, mask=live) + tl.load(b_ptr + cols, mask=live)
    tl.store(y_ptr + start + cols, y, mask=live)


class ModelNew(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm = nn.LayerNorm(width)

    def prepare(self):
        self.affine = torch.stack([self.norm.weight, self.norm.bias])

    def forward(self, x):
        x = x.contiguous()
        y = torch.empty_like(x)
        rows, width = x.shape
        if width > 65536:
            raise RowTooWide(f"{width} columns do not fit in one block")
        block = triton.next_power_of_2(width)
        layernorm_rows[(rows,)](x, self.affine[0], self.affine[1], y, width, self.norm.eps, BLOCK=block)
        return y
