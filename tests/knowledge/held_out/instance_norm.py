import math

import torch
import triton
import triton.language as tl


@triton.jit
def instance_norm(x_ptr, out_ptr, n, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    centred = tl.where(mask, x - tl.sum(x, axis=0) / n, 0.0)
    std = math.sqrt(tl.sum(centred * centred, axis=0) / n + eps)
    tl.store(out_ptr + row * n + cols, centred / std, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        instance_norm[(x.shape[0],)](x, out, x.shape[1], 1e-5, BLOCK=1024)
        return out
