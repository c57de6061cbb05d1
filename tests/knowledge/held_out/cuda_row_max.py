import torch

SOURCE = r"""
extern "C" __global__ void row_max(const float* x, float* out, int n) {
    float best = -FLT_MAX;
    for (int i = threadIdx.x; i < n; i += 32) best = fmaxf(best, x[blockIdx.x * n + i]);
    for (int d = 16; d > 0; d >>= 1) best = fmaxf(best, __shfl_down_sync(0xffffffff, best, d));
    if (threadIdx.x == 0) out[blockIdx.x] = best;
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "row_max")
        out = x.new_empty(x.shape[0])
        kernel(grid=(x.shape[0], 1, 1), block=(32, 1, 1), args=[x, out, x.shape[1]])
        return out
