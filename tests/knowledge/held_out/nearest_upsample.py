import torch
import triton
import triton.language as tl


@triton.jit
def upsample(x_ptr, out_ptr, n, scale, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n * scale
    x = tl.load(x_ptr + row * n + cols / scale, mask=mask)
    tl.store(out_ptr + row * n * scale + cols, x, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(x.shape[0], x.shape[1] * 2)
        upsample[(x.shape[0],)](x, out, x.shape[1], 2, BLOCK=2048)
        return out
