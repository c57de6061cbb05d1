"""RMS norm with a fused backward pass. The weight's gradient is summed in float32."""

import torch
import torch.nn as nn
import triton
import triton.language as tl

ROWS = 128


@triton.jit
def load_tile(x_ptr, w_ptr, n_rows, n_cols, ROWS: tl.constexpr, COLS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    cols = tl.arange(0, COLS)[None, :]
    offsets, live = rows * n_cols + cols, (rows < n_rows) & (cols < n_cols)
    x = tl.load(x_ptr + offsets, mask=live, other=0).to(tl.float32)
    w = tl.load(w_ptr + cols, mask=cols < n_cols, other=0).to(tl.float32)
    rstd = tl.rsqrt(tl.sum(x * x, 1)[:, None] / n_cols + 1e-6)
    return x * rstd, w, rstd, offsets, live


@triton.jit
def norm_forward(x_ptr, w_ptr, y_ptr, n_rows, n_cols, ROWS: tl.constexpr, COLS: tl.constexpr):
    normed, w, _, offsets, live = load_tile(x_ptr, w_ptr, n_rows, n_cols, ROWS, COLS)
    tl.store(y_ptr + offsets, normed * w, mask=live)


@triton.jit
def norm_backward(
    x_ptr, w_ptr, dy_ptr, dx_ptr, dw_ptr, n_rows, n_cols, ROWS: tl.constexpr, COLS: tl.constexpr
):
    normed, w, rstd, offsets, live = load_tile(x_ptr, w_ptr, n_rows, n_cols, ROWS, COLS)
    dy = tl.load(dy_ptr + offsets, mask=live, other=0).to(tl.float32)
    along = tl.sum(dy * w * normed, 1)[:, None] / n_cols
    tl.store(dx_ptr + offsets, (dy * w - normed * along) * rstd, mask=live)
    cols = tl.arange(0, COLS)
    tl.store(dw_ptr + tl.program_id(0) * n_cols + cols, tl.sum(dy * normed, 0), mask=cols < n_cols)


def launch(kernel, x, *tensors):
    n_rows, n_cols = x.numel() // x.shape[-1], x.shape[-1]
    kernel[(triton.cdiv(n_rows, ROWS),)](x, *tensors, n_rows, n_cols, ROWS, triton.next_power_of_2(n_cols))


class Norm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight):
        ctx.save_for_backward(x, weight)
        y = torch.empty_like(x)
        launch(norm_forward, x, weight, y)
        return y

    @staticmethod
    def backward(ctx, dy):
        assert dy.is_cuda
        x, weight = ctx.saved_tensors
        dx = torch.empty_like(x)
        partial = torch.empty(triton.cdiv(x.numel() // len(weight), ROWS), len(weight), device="cuda")
        launch(norm_backward, x, weight, dy.contiguous(), dx, partial)
        dw = partial.sum(0).to(weight.dtype)
        return dx, dw


class ModelNew(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width, dtype=torch.bfloat16))

    def forward(self, x):
        return Norm.apply(x.contiguous(), self.weight)
