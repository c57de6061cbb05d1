import torch
import triton
import triton.language as tl


@triton.jit
def log_sum_exp(x_ptr, y_ptr, columns, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    x_ptr += row * columns
    low = float("-inf")
    top = low
    for start in range(0, columns, BLOCK):
        index = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + index, mask=index < columns, other=low)
        top = tl.maximum(top, tl.max(x))
    total = 0.0
    for start in range(0, columns, BLOCK):
        index = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + index, mask=index < columns, other=low)
        total += tl.sum(tl.exp(x - top))
    tl.store(y_ptr + row, top + tl.log(total))


class ModelNew(torch.nn.Module):
    def forward(self, x):
        rows, columns = x.shape
        y = x.new_empty(rows)
        log_sum_exp[(rows,)](x, y, columns, BLOCK=2048)
        return y
