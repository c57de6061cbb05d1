import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x / tl.sum(x, dim=0)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"tl.sum(x, dim=0)": "tl.sum(tl.where(mask, x, 0.0), axis=0, keep_dims=True)"}]
OTHER_FORMS = [{"tl.sum(x, dim=0)": "tl.arange(0, BLOCK, dtype=tl.float32)"}]
