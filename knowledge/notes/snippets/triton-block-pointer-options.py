import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    row = tl.make_block_ptr(x_ptr + tl.program_id(0) * n, (n,), (1,), (0,), (BLOCK,), (0,))
    y = tl.load(row, mask=mask, other=0.0)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {
        "mask=mask, other=0.0": "boundary_check=(0,), padding_option='zero'",
        "out_ptr + offsets, y, mask=mask": "row, y.to(out_ptr.dtype.element_ty), boundary_check=(0,)",
    }
]
OTHER_FORMS = [{"row, mask=mask, other=0.0": "x_ptr + offsets, boundary_check=(0,)"}]
