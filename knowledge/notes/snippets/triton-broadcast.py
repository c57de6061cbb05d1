import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * 4 + tl.arange(0, 4)
    cols = tl.arange(0, BLOCK)
    tile = rows[:, None] * n + cols[None, :]
    x = tl.load(x_ptr + tile, mask=cols[None, :] < n, other=0.0)
    tl.store(out_ptr + tile, x - tl.sum(x, axis=1) / n, mask=cols[None, :] < n)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0] // 4,)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [{"axis=1)": "axis=1)[:, None]"}, {"axis=1)": "axis=1, keep_dims=True)"}]
OTHER_FORMS = [{"tl.sum(x, axis=1)": "tl.broadcast_to(rows, (4, BLOCK))"}]
