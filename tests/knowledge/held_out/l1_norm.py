import torch
import triton
import triton.language as tl


@triton.jit
def l1_norm(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    total = 0.0
    for start in range(0, n, BLOCK):
        cols = start + tl.arange(0, BLOCK)
        total += tl.abs(tl.load(x_ptr + row * n + cols, mask=cols < n, other=0.0))
    tl.store(out_ptr + row, tl.sum(total, axis=0))


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(x.shape[0])
        l1_norm[(x.shape[0],)](x, out, x.shape[1], BLOCK=256)
        return out
