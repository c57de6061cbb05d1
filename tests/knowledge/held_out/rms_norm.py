import torch
import triton
import triton.language as tl

EPS = 1e-6


@triton.jit
def rms_norm(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    scale = tl.rsqrt(tl.sum(x * x, axis=0) / n + EPS)
    tl.store(out_ptr + row * n + cols, x * scale, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        rms_norm[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
