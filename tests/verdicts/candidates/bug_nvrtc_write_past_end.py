"""CUDA C++ that checks no bounds."""

import torch
import torch.nn as nn

SOURCE = r"""
#include <cuda_fp16.h>

extern "C" __global__ void leaky_scale(const float* x, float* y, int n, double slope, double gain) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    {
        const float v = x[i];
        y[i] = (v > 0.0f ? v : v * (float)slope) * (float)gain;
    }
}
"""
leaky_scale = torch.cuda._compile_kernel(SOURCE, "leaky_scale")


class ModelNew(nn.Module):
    def __init__(self, slope, gain):
        super().__init__()
        self.slope = slope
        self.gain = gain

    def forward(self, x):
        y = torch.empty_like(x)
        n = x.numel()
        leaky_scale(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, y, n, self.slope, self.gain])
        return y
