import torch
import triton
import triton.language as tl


@triton.jit
def sum_squares(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    total = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, n, BLOCK):
        index = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + index, mask=index < n, other=0.0)
        total += x * x
    tl.store(out_ptr, tl.sum(total))


class ModelNew(torch.nn.Module):
    def forward(self, x):
        n = x.numel()
        out = x.new_empty(())
        # One answer, so one program.
        sum_squares[(1,)](x, out, n, BLOCK=8192, num_warps=8)
        return out
