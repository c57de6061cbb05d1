import torch
import triton
import triton.language as tl

EPS = 1e-5


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x * tl.rsqrt(tl.sum(x * x, axis=0) / n + EPS)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"EPS = 1e-5": "EPS = tl.constexpr(1e-5)"}]
OTHER_FORMS = [{"EPS = 1e-5": "EPS: tl.constexpr = 1e-5"}]
