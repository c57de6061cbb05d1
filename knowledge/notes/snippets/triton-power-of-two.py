import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x * 2
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=x.shape[1])
        return out


FIXES = [{"BLOCK=x.shape[1]": "BLOCK=triton.next_power_of_2(x.shape[1])"}]
OTHER_FORMS = [
    {"BLOCK=x.shape[1]": "BLOCK=1024", "x * 2": "x + tl.zeros((1000,), tl.float32)"},
    {"BLOCK=x.shape[1]": "BLOCK=1024", "x * 2": "tl.reshape(x, (4, -1))"},
    {"BLOCK=x.shape[1]": "BLOCK=1024", "x * 2": "tl.full((4, 4, 3), 1, tl.int32)"},
]
