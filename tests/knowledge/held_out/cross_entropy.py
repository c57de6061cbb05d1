import torch
import triton
import triton.language as tl


@triton.jit
def cross_entropy(x_ptr, target_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=-float("inf"))
    peak = tl.max(x, axis=0)
    lse = peak + tl.log(tl.sum(tl.exp(x - peak), axis=0))
    target = tl.load(target_ptr + row)
    tl.store(out_ptr + row, lse - x[target])


class ModelNew(torch.nn.Module):
    def forward(self, x, target):
        out = x.new_empty(x.shape[0])
        cross_entropy[(x.shape[0],)](x, target, out, x.shape[1], BLOCK=1024)
        return out.mean()


def get_inputs():
    return [torch.randn(64, 1000), torch.randint(0, 1000, (64,))]
