import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK_K: tl.constexpr):
    side = tl.arange(0, 64)
    k = tl.arange(0, BLOCK_K)
    acc = tl.zeros((64, 64), tl.float32)
    for start in range(0, n, BLOCK_K):
        a = tl.load(x_ptr + side[:, None] * n + start + k[None, :])
        b = tl.load(x_ptr + side[None, :] * n + start + k[:, None])
        acc = tl.dot(a, b, acc)
    tl.store(out_ptr + side[:, None] * n + side[None, :], acc)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(1,)](x, out, x.shape[1], BLOCK_K=128, num_stages=5)
        return out


def get_inputs():
    return [torch.empty(64, 1024)]


FIXES = [{"BLOCK_K=128": "BLOCK_K=64"}]
