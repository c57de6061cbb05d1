import torch
import triton
import triton.language as tl


@triton.jit
def softmax(x_ptr, y_ptr, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * columns + column
    inside = column < columns
    x = tl.load(x_ptr + place, mask=inside, other=float("-inf"))
    e = tl.exp(x - tl.max(x))
    total = tl.sum(e)
    tl.store(y_ptr + place, e / total, mask=inside)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        rows, columns = x.shape
        y = torch.empty_like(x)
        block = triton.next_power_of_2(columns)
        softmax[(rows,)](x, y, columns, block, num_warps=8)
        return y
