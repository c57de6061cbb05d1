"""A library matmul and a CUDA C++ epilogue through NVRTC, for KernelBench level 2 problem 12."""

import torch
import torch.nn as nn

SOURCE = r"""
extern "C" __global__ void kernel(float* y, const float* bias, int n, int width, double scale, double slope) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const float v = (y[i] + bias[i % width]) * (float)scale;
        y[i] = v > 0.0f ? v : v * (float)slope;
    }
}
"""
kernel = torch.cuda._compile_kernel(SOURCE, "kernel")


class ModelNew(nn.Module):
    def __init__(self, in_features, out_features, multiplier, negative_slope):
        super().__init__()
        self.gemm = nn.Linear(in_features, out_features)
        self.constants = multiplier, negative_slope

    def forward(self, x):
        y = x @ self.gemm.weight.t()
        arguments = [y, self.gemm.bias, y.numel(), y.shape[1], *self.constants]
        kernel(grid=((y.numel() + 255) // 256, 1, 1), block=(256, 1, 1), args=arguments)
        return y
