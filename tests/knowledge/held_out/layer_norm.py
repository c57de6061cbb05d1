import torch
import triton
import triton.language as tl


@triton.jit
def layer_norm(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    mean = tl.sum(x, axis=0) / n
    centred = tl.where(mask, x - mean, 0.0)
    var = tl.sum(centred * centred, axis=0) / n
    tl.store(out_ptr + row * n + cols, centred * tl.rsqrt(var + 1e-5), mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        layer_norm[(x.shape[0],)](x, out, x.shape[1], BLOCK=triton.cdiv(x.shape[1], 96) * 96)
        return out
