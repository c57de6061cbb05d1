import torch
import triton
import triton.language as tl


@triton.jit
def huber(x_ptr, y_ptr, out_ptr, n, delta, BLOCK: tl.constexpr):
    offs = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = offs < n
    x = tl.load(x_ptr + offs, mask=mask)
    diff = tl.abs(x - tl.load(y_ptr + offs, mask=mask))
    if diff < delta:  # noqa: SIM108
        loss = 0.5 * diff * diff
    else:
        loss = delta * (diff - 0.5 * delta)
    tl.store(out_ptr + offs, loss, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x, y):
        out = torch.empty_like(x)
        huber[(triton.cdiv(x.numel(), 1024),)](x, y, out, x.numel(), 1.0, BLOCK=1024)
        return out.mean()


def get_inputs():
    return [torch.randn(64, 1000), torch.randn(64, 1000)]
