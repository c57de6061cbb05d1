import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x
    if x < 0:
        y = 0.1 * x
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {
        "if x < 0:\n        y = 0.1 * x": (
            "if tl.max((x < 0).to(tl.int32), axis=0) > 0:\n        y = tl.where(x > 0, x, 0.1 * x)"
        )
    }
]
