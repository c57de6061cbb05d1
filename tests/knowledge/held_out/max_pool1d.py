import torch
import triton
import triton.language as tl


@triton.jit
def max_pool(x_ptr, out_ptr, n, n_out, K: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    best = tl.full((BLOCK,), -float("inf"), dtype=torch.float32)
    for k in tl.static_range(K):
        tap = tl.load(x_ptr + row * n + cols * K + k, mask=cols < n_out, other=-float("inf"))
        best = tl.maximum(best, tap)
    tl.store(out_ptr + row * n_out + cols, best, mask=cols < n_out)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(x.shape[0], x.shape[1] // 2)
        max_pool[(x.shape[0],)](x, out, x.shape[1], out.shape[1], K=2, BLOCK=512)
        return out
