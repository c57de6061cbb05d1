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
    for _ in range(n / BLOCK):
        y = y * 0.5
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"n / BLOCK": "tl.cdiv(n, BLOCK)"}, {"n / BLOCK": "tl.max(cols % 4, axis=0)"}]
OTHER_FORMS = [
    {"range(n / BLOCK)": "tl.arange(0, 4)"},
    {"range(n / BLOCK)": "tl.static_range(n)"},
    {"n / BLOCK": "cols"},
]
