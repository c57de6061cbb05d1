import torch
import triton
import triton.language as tl


@triton.jit
def sum_squares(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    program = tl.program_id(0)
    index = program * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + index, mask=index < n, other=0.0)
    tl.store(out_ptr + program, tl.sum(x * x))


class ModelNew(torch.nn.Module):
    def forward(self, x):
        n = x.numel()
        programs = triton.cdiv(n, 8192)
        out = x.new_empty(programs)
        sum_squares[(programs,)](x, out, n, BLOCK=8192, num_warps=8)
        return out.sum()
