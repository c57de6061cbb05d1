"""Scaled leaky ReLU as a CUDA C++ kernel, built with load_inline and launched on the current stream."""

import torch.nn as nn
from torch.utils.cpp_extension import load_inline

DECLARATION = "torch::Tensor leaky_scale(torch::Tensor x, double slope, double gain);"

SOURCE = r"""
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

__global__ void leaky_scale_kernel(const float* x, float* y, int64_t n, float slope, float gain) {
    const int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        const float v = x[i];
        y[i] = (v > 0.0f ? v : v * slope) * gain;
    }
}

torch::Tensor leaky_scale(torch::Tensor x, double slope, double gain) {
    const auto src = x.contiguous();
    auto dst = torch::empty_like(src);
    const int64_t n = src.numel();
    const unsigned blocks = static_cast<unsigned>((n + 255) / 256);
    leaky_scale_kernel<<<blocks, 256, 0, c10::cuda::getCurrentCUDAStream().stream()>>>(
        src.data_ptr<float>(), dst.data_ptr<float>(), n, static_cast<float>(slope), static_cast<float>(gain));
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return dst;
}
"""

extension = load_inline(
    name="leaky_scale_inline",
    cpp_sources=DECLARATION,
    cuda_sources=SOURCE,
    functions=["leaky_scale"],
)


class ModelNew(nn.Module):
    def __init__(self, slope, gain):
        super().__init__()
        self.slope = slope
        self.gain = gain

    def forward(self, x):
        return extension.leaky_scale(x, self.slope, self.gain)
