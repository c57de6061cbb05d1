import torch
import triton
import triton.language as tl


@triton.jit
def rope(x_ptr, cos_ptr, sin_ptr, out_ptr, D: tl.constexpr):
    pos = tl.program_id(0)
    half = tl.arange(0, D // 2)
    x = tl.load(x_ptr + pos * D + tl.arange(0, D))
    cos = tl.load(cos_ptr + pos * (D // 2) + half)
    sin = tl.load(sin_ptr + pos * (D // 2) + half)
    x1, x2 = x[: D // 2], x[D // 2 :]
    tl.store(out_ptr + pos * D + half, x1 * cos - x2 * sin)
    tl.store(out_ptr + pos * D + D // 2 + half, x2 * cos + x1 * sin)


class ModelNew(torch.nn.Module):
    def forward(self, x, cos, sin):
        out = torch.empty_like(x)
        rope[(x.shape[0],)](x, cos, sin, out, D=x.shape[1])
        return out


def get_inputs():
    return [torch.randn(512, 128), torch.randn(512, 64), torch.randn(512, 64)]
