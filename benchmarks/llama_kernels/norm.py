"""RMSNorm with a backward pass that reads each tensor once, and sums the weight's gradient in fp32."""

import torch
import triton
import triton.language as tl
from torch import nn

PROGRAMS = 256


@triton.jit
def norm_forward(x_ptr, w_ptr, y_ptr, rstd_ptr, width, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    live = cols < width
    x = tl.load(x_ptr + row * width + cols, mask=live, other=0.0).to(tl.float32)
    w = tl.load(w_ptr + cols, mask=live, other=0.0).to(tl.float32)
    rstd = tl.rsqrt(tl.sum(x * x, axis=0) / width + eps)
    tl.store(rstd_ptr + row, rstd)
    tl.store(y_ptr + row * width + cols, x * rstd * w, mask=live)


@triton.jit
def norm_backward(
    dy_ptr, x_ptr, w_ptr, rstd_ptr, dx_ptr, partial_ptr, rows, width, ROWS: tl.constexpr, BLOCK: tl.constexpr
):
    program = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    w = tl.load(w_ptr + cols, mask=cols < width, other=0.0).to(tl.float32)
    dw = tl.zeros((BLOCK,), dtype=tl.float32)
    for step in range(ROWS):
        row = program * ROWS + step
        live = (cols < width) & (row < rows)
        rstd = tl.load(rstd_ptr + row, mask=row < rows, other=0.0)
        unit = tl.load(x_ptr + row * width + cols, mask=live, other=0.0).to(tl.float32) * rstd
        dy = tl.load(dy_ptr + row * width + cols, mask=live, other=0.0).to(tl.float32)
        dw += dy * unit
        along = tl.sum(dy * w * unit, axis=0) / width
        tl.store(dx_ptr + row * width + cols, (dy * w - unit * along) * rstd, mask=live)
    tl.store(partial_ptr + program * width + cols, dw, mask=cols < width)


@triton.jit
def sum_partials(partial_ptr, dw_ptr, count, width, PROGRAMS: tl.constexpr, BLOCK: tl.constexpr):
    cols = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    parts = tl.arange(0, PROGRAMS)[:, None]
    live = (parts < count) & (cols[None, :] < width)
    tile = tl.load(partial_ptr + parts * width + cols[None, :], mask=live, other=0.0)
    tl.store(dw_ptr + cols, tl.sum(tile, axis=0), mask=cols < width)


class Norm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight, eps):
        x = x.contiguous()
        width = x.shape[-1]
        rows, block = x.numel() // width, triton.next_power_of_2(width)
        y, rstd = torch.empty_like(x), x.new_empty(rows, dtype=torch.float32)
        norm_forward[(rows,)](x, weight, y, rstd, width, eps, BLOCK=block, num_warps=8)
        ctx.save_for_backward(x, weight, rstd)
        return y

    @staticmethod
    def backward(ctx, dy):
        x, weight, rstd = ctx.saved_tensors
        rows, width = rstd.numel(), x.shape[-1]
        each = max(4, triton.next_power_of_2(triton.cdiv(rows, PROGRAMS)))
        count, block = triton.cdiv(rows, each), triton.next_power_of_2(width)
        dx, dw, partial = torch.empty_like(x), torch.empty_like(weight), rstd.new_empty(count, width)
        norm_backward[(count,)](
            dy.contiguous(), x, weight, rstd, dx, partial, rows, width, ROWS=each, BLOCK=block, num_warps=16
        )
        sum_partials[(triton.cdiv(width, 32),)](partial, dw, count, width, PROGRAMS=PROGRAMS, BLOCK=32)
        return dx, dw, None


class ModelNew(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.variance_epsilon = 1e-6
        self.weight = nn.Parameter(torch.ones(width, dtype=torch.bfloat16))

    def forward(self, hidden_states):
        return Norm.apply(hidden_states, self.weight, self.variance_epsilon)
