import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x + tl.zeros(BLOCK, dtype=tl.float32)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {
        "tl.zeros(BLOCK, dtype=tl.float32)": (
            "tl.zeros((BLOCK,), dtype=tl.float32) + tl.full((), 1.0, tl.float32) + tl.zeros_like(x)"
        )
    }
]
