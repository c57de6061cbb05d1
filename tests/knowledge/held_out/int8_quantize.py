import torch
import triton
import triton.language as tl


@triton.jit
def quantize(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    scale = tl.max(tl.abs(x), axis=0) / 127.0
    if scale > 0:
        q = tl.floor(x / scale + 0.5)
    tl.store(out_ptr + row * n + cols, q.to(tl.int8), mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x, dtype=torch.int8)
        quantize[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
