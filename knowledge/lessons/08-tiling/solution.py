import torch
import triton
import triton.language as tl


@triton.jit
def matmul(
    a_ptr, b_ptr, c_ptr, M, N, K,
    TM: tl.constexpr, TN: tl.constexpr, TK: tl.constexpr,
):  # fmt: skip
    # This program makes TM rows by TN columns of c.
    m = tl.program_id(0) * TM + tl.arange(0, TM)[:, None]
    n = tl.program_id(1) * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, K, TK):
        k = start + tl.arange(0, TK)
        ka, kb = k[None, :], k[:, None]
        a = tl.load(a_ptr + m * K + ka, (m < M) & (ka < K), 0.0)
        b = tl.load(b_ptr + kb * N + n, (kb < K) & (n < N), 0.0)
        total = tl.dot(a, b, total)
    tl.store(c_ptr + m * N + n, total, (m < M) & (n < N))


class ModelNew(torch.nn.Module):
    def forward(self, a, b):
        (M, K), N = a.shape, b.shape[1]
        c = a.new_empty(M, N)
        TM, TN, TK = 128, 128, 64
        grid = (triton.cdiv(M, TM), triton.cdiv(N, TN))
        matmul[grid](a, b, c, M, N, K, TM, TN, TK, num_warps=4)
        return c
