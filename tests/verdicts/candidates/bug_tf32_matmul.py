"""A matmul that leaves tl.dot at its default precision, TF32."""

import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def matmul_bias_gelu(x_ptr, wt_ptr, b_ptr, y_ptr, M, N, K: tl.constexpr, TILE: tl.constexpr):
    m = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    n = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    acc = tl.zeros((TILE, TILE), dtype=tl.float32)
    for k0 in range(0, K, TILE):
        k = k0 + tl.arange(0, TILE)
        a = tl.load(x_ptr + m * K + k[None, :], mask=(m < M) & (k[None, :] < K), other=0.0)
        w = tl.load(wt_ptr + k[:, None] * N + n, mask=(k[:, None] < K) & (n < N), other=0.0)
        acc += tl.dot(a, w)
    z = acc + tl.load(b_ptr + n, mask=n < N, other=0.0)
    y = 0.5 * z * (1.0 + tl.erf(z * 0.7071067811865476))
    tl.store(y_ptr + m * N + n, y, mask=(m < M) & (n < N))


class ModelNew(nn.Module):
    def __init__(self, in_features, out_features):
        super().__init__()
        self.linear = nn.Linear(in_features, out_features)
        self.register_buffer("weight_t", self.linear.weight.detach().t().contiguous())

    def forward(self, x):
        x = x.contiguous()
        M, K = x.shape
        N = self.weight_t.shape[1]
        y = x.new_empty(M, N)
        grid = (triton.cdiv(M, 32), triton.cdiv(N, 32))
        matmul_bias_gelu[grid](x, self.weight_t, self.linear.bias, y, M, N, K=K, TILE=32)
        return y
