import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, stride_row, stride_col, BLOCK: tl.constexpr):
    row, cols = tl.program_id(0), tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * stride_row + cols * stride_col, mask=cols < n)
    tl.store(out_ptr + row * n + cols, x * 2, mask=cols < n)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty(x.shape, dtype=x.dtype, device=x.device)
        kernel[(x.shape[0],)](x, out, x.shape[1], *x.stride(), BLOCK=1024)
        return out
