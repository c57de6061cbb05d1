import torch
import triton
import triton.language as tl


@triton.jit
def batch_norm(x_ptr, mean_ptr, var_ptr, out_ptr, n, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=0.0)
    mean = tl.load(mean_ptr + cols, mask=mask)
    var = tl.load(var_ptr + cols, mask=mask, other=1.0)
    tl.store(out_ptr + row * n + cols, (x - mean) * tl.rsqrt(var + eps), mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x, mean, var):
        out = torch.empty_like(x)
        batch_norm[(x.shape[0],)](x, mean, var, out, x.shape[1], BLOCK=1024)
        return out


def get_inputs():
    return [torch.randn(64, 1000), torch.randn(1000), torch.rand(1000)]
