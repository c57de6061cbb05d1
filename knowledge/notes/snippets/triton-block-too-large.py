import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(out_ptr + offsets, x * 2, mask=offsets < n)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        n = x.numel()
        kernel[(1,)](x, out, n, BLOCK=triton.next_power_of_2(n))
        return out


def get_inputs():
    return [torch.empty(2048, 1000)]


FIXES = [
    {
        "offsets = tl.arange": "offsets = tl.program_id(0) * BLOCK + tl.arange",
        "[(1,)]": "[(triton.cdiv(n, 1024),)]",
        "triton.next_power_of_2(n)": "1024",
    }
]
