import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    row = x_ptr + tl.program_id(0) * n
    total = 0.0
    for start in range(0, n, BLOCK):
        total += tl.load(row + start + cols, mask=start + cols < n, other=0.0)
    tl.store(out_ptr + tl.program_id(0), tl.sum(total))


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {"total = 0.0": "total = tl.zeros((BLOCK,), tl.float32)"},
    {"+= tl.load(": "+= tl.sum(tl.load(", "other=0.0)": "other=0.0), axis=0)", "tl.sum(total)": "total"},
]
