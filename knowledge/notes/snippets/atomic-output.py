import torch
import triton
import triton.language as tl


@triton.autotune(
    [triton.Config({}, num_warps=warps) for warps in (4, 8)], key=["n"], reset_to_zero=["out_ptr"]
)
@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    tl.atomic_add(out_ptr + cols, x, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.zeros(x.shape[1], device=x.device)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
