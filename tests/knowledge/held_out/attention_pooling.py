import torch
import triton
import triton.language as tl


@triton.jit
def pool(x_ptr, score_ptr, out_ptr, L: tl.constexpr, D: tl.constexpr):
    batch = tl.program_id(0)
    steps = tl.arange(0, L)
    dims = tl.arange(0, D)
    score = tl.load(score_ptr + batch * L + steps)
    weight = tl.exp(score - tl.max(score, axis=0))
    weight = weight / tl.sum(weight, axis=0)
    x = tl.load(x_ptr + batch * L * D + steps[:, None] * D + dims[None, :])
    tl.store(out_ptr + batch * D + dims, tl.sum(x * weight, axis=0))


class ModelNew(torch.nn.Module):
    def forward(self, x, score):
        out = x.new_empty(x.shape[0], x.shape[2])
        pool[(x.shape[0],)](x, score, out, L=x.shape[1], D=x.shape[2])
        return out


def get_inputs():
    return [torch.randn(8, 32, 128), torch.randn(8, 32)]
