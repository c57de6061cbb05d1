"""A library matmul and a Triton epilogue, for KernelBench level 2 problem 12."""

import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def kernel(y_ptr, bias_ptr, n, width, multiplier, slope, BLOCK: tl.constexpr):
    idx = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    y = (tl.load(y_ptr + idx, mask=idx < n) + tl.load(bias_ptr + idx % width)) * multiplier
    tl.store(y_ptr + idx, tl.where(y > 0, y, y * slope), mask=idx < n)


class ModelNew(nn.Module):
    def __init__(self, in_features, out_features, multiplier, negative_slope):
        super().__init__()
        self.gemm = nn.Linear(in_features, out_features)
        self.constants = multiplier, negative_slope

    def forward(self, x):
        y = x @ self.gemm.weight.t()
        n = y.numel()
        kernel[(triton.cdiv(n, 1024),)](y, self.gemm.bias, n, y.shape[1], *self.constants, BLOCK=1024)
        return y
