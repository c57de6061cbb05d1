import torch
import triton
import triton.language as tl


@triton.jit
def log_softmax(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    mask = cols < n
    x = tl.load(x_ptr + row * n + cols, mask=mask, other=-float("inf"))
    shifted = x - tl.max(x, axis=0, keepdim=True)
    tl.store(out_ptr + row * n + cols, shifted - tl.log(tl.sum(tl.exp(shifted), axis=0)), mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        log_softmax[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out
