import math

import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x / math.sqrt(n)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"math.sqrt(n)": "tl.sqrt(tl.cast(n, tl.float32)) * math.sqrt(2.0) / n"}]
OTHER_FORMS = [{"math.sqrt(n)": "float(n)"}, {"math.sqrt(n)": "tl.float32(n)"}]
