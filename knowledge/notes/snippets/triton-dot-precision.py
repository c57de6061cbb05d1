import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    side = tl.arange(0, BLOCK)
    tile = side[:, None] * n + side[None, :]
    a = tl.load(x_ptr + tile)
    y = tl.dot(a, a, input_precision="tf32x3") + tl.dot(a, a, input_precision="ieee")
    tl.store(out_ptr + tile, y)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(1,)](x, out, x.shape[1], BLOCK=32)
        return out
