import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    rows = tl.arange(0, 16)
    k = tl.arange(0, BLOCK)
    a = tl.load(x_ptr + rows[:, None] * n + k[None, :])
    y = tl.dot(a, a)
    tl.store(out_ptr + rows[:, None] * n + rows[None, :], y)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(1,)](x, out, x.shape[1], BLOCK=32)
        return out


FIXES = [{"tl.dot(a, a)": "tl.dot(a, tl.trans(a)) + tl.sum(a * k[None, :], axis=1)"}]
OTHER_FORMS = [{"tl.dot(a, a)": "tl.dot(a, tl.load(x_ptr + k))"}]
