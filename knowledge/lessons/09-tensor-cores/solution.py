import torch
import triton
import triton.language as tl


@triton.jit
def linear(
    x_ptr, w_ptr, y_ptr, M, N, K,
    TILE: tl.constexpr, TK: tl.constexpr,
):  # fmt: skip
    m = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    n = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, TK):
        k = start + tl.arange(0, TK)
        kx, kw = k[None, :], k[:, None]
        x = tl.load(x_ptr + m * K + kx, (m < M) & (kx < K), 0.0)
        w = tl.load(w_ptr + n * K + kw, (kw < K) & (n < N), 0.0)
        total = tl.dot(x, w, total)
    y = tl.maximum(total, 0.0)
    tl.store(y_ptr + m * N + n, y, (m < M) & (n < N))


class ModelNew(torch.nn.Module):
    def forward(self, x, weight):
        (M, K), N = x.shape, weight.shape[0]
        y = x.new_empty(M, N)
        grid = (triton.cdiv(M, 128), triton.cdiv(N, 128))
        linear[grid](x, weight, y, M, N, K, 128, 64, num_warps=8)
        return y
