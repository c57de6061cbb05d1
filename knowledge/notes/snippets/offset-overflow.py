import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    start = tl.program_id(0).to(tl.int64) * n
    x = tl.load(x_ptr + start + cols, mask=cols < n)
    tl.store(out_ptr + start + cols, x * 2, mask=cols < n)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
