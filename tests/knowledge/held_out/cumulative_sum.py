import torch
import triton
import triton.language as tl


@triton.jit
def cumsum(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    tl.store(out_ptr + row * n + cols, tl.cumsum(x, axis=0), mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        cumsum[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024, num_warps=6)
        return out
