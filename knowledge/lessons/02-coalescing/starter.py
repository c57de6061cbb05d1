import torch
import triton
import triton.language as tl


@triton.jit
def add_bias(
    x_ptr, bias_ptr, y_ptr, rows, columns, BLOCK: tl.constexpr
):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < rows * columns
    # Neighbouring lanes go down a column.
    row = index % rows
    column = index // rows
    place = row * columns + column
    x = tl.load(x_ptr + place, mask=inside)
    bias = tl.load(bias_ptr + column, mask=inside)
    tl.store(y_ptr + place, x + bias, mask=inside)


class ModelNew(torch.nn.Module):
    def forward(self, x, bias):
        y = torch.empty_like(x)
        rows, columns = x.shape
        grid = (triton.cdiv(rows * columns, 1024),)
        add_bias[grid](x, bias, y, rows, columns, BLOCK=1024)
        return y
