import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = x.float()
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"x.float()": "x.to(tl.float32) - tl.sum(x, axis=0) / n"}]
OTHER_FORMS = [
    {"x.float()": "x.half()"},
    {"x.float()": "x.mean()"},
    {"x.float()": "x.stride()"},
    {"x.float()": "x.size()"},
    {"x.float()": "x.unsqueeze()"},
    {"x.float()": "x.pow()"},
    {"x.float()": "x.contiguous()"},
]
