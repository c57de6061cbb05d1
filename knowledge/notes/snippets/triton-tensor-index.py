import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x - x[0]
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {"x[0]": "tl.sum(tl.where(cols == 0, x, 0.0), axis=0)"},
    {
        "y = x - x[0]": (
            "even, odd = tl.split(tl.reshape(x, (BLOCK // 2, 2)))\n"
            "    y = tl.interleave(odd, even) - tl.load(x_ptr + 1)"
        )
    },
]
