import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    m = tl.max(tl.where(mask, x, -float("inf")), axis=0)
    m = tl.where(m == -float("inf"), 0.0, m)
    logsumexp = m + tl.log(tl.sum(tl.where(mask, tl.exp(x - m), 0.0), axis=0))
    softplus = tl.maximum(x, 0.0) + libdevice.log1p(tl.exp(-tl.abs(x)))
    y = softplus - logsumexp
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
