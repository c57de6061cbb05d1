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
    for step in range(16):
        if step >= n:
            break
        y = y * 0.5
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {
        "range(16):\n        if step >= n:\n            break": "range(tl.minimum(16, n)):",
        "y = x\n": "y = x\n    if n < 2:\n        return\n",
    },
    {"step >= n:\n            break\n": "step < n:\n    "},
]
OTHER_FORMS = [{"break": "continue"}, {"break": "return"}]
