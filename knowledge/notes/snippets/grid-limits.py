import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    chunks = tl.cdiv(n, BLOCK)
    row, chunk = tl.program_id(0) // chunks, tl.program_id(0) % chunks
    cols = chunk * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * n + cols, mask=cols < n)
    tl.store(out_ptr + row * n + cols, x * 2, mask=cols < n)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0] * triton.cdiv(x.shape[1], 256),)](x, out, x.shape[1], BLOCK=256)
        return out
