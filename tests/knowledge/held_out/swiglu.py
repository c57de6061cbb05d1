import torch
import triton
import triton.language as tl


def silu(x):
    return x * tl.sigmoid(x)


@triton.jit
def swiglu(x_ptr, up_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offs = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = offs < n
    x = tl.load(x_ptr + offs, mask=mask)
    up = tl.load(up_ptr + offs, mask=mask)
    tl.store(out_ptr + offs, silu(x) * up, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x, up):
        out = torch.empty_like(x)
        swiglu[(triton.cdiv(x.numel(), 1024),)](x, up, out, x.numel(), BLOCK=1024)
        return out


def get_inputs():
    return [torch.randn(64, 1000), torch.randn(64, 1000)]
