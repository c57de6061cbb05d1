import torch

SOURCE = r"""
extern "C" __global__ void absmax(const float* x, float* out, int n) {
    float best = 0.0f;
    for (int i = threadIdx.x; i < n; i += blockDim.x) best = fmaxf(best, fabsf(x[blockIdx.x * n + i]));
    atomicMax(out, best);
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "absmax")
        out = x.new_zeros(1)
        kernel(grid=(x.shape[0], 1, 1), block=(128, 1, 1), args=[x, out, x.shape[1]])
        return out
