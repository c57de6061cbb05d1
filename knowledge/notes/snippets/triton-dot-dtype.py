import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    side = tl.arange(0, BLOCK)
    tile = side[:, None] * n + side[None, :]
    a = tl.load(x_ptr + tile)
    b = a.to(tl.float16)
    y = tl.dot(tl.exp(a), b)
    tl.store(out_ptr + tile, y)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(1,)](x, out, x.shape[1], BLOCK=32)
        return out


FIXES = [{"tl.dot(tl.exp(a), b)": "tl.dot(tl.exp(a).to(b.dtype), b, tl.zeros((BLOCK, BLOCK), tl.float32))"}]
