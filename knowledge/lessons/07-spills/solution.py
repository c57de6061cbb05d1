import torch
import triton
import triton.language as tl


@triton.jit
def normalise(x_ptr, y_ptr, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * columns + column
    inside = column < columns
    # The whole row is read once, and kept until it is scaled.
    x = tl.load(x_ptr + place, mask=inside, other=0.0)
    scale = tl.rsqrt(tl.sum(x * x) + 1e-6)
    tl.store(y_ptr + place, x * scale, mask=inside)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        rows, columns = x.shape
        y = torch.empty_like(x)
        block = triton.next_power_of_2(columns)
        normalise[(rows,)](x, y, columns, block, num_warps=16)
        return y
