import torch

SOURCE = r"""
extern "C" __global__ void l2_normalize(const float* x, float* out, int n) {
    const float* row = x + blockIdx.x * n;
    float sum = 0.0f;
    for (int i = threadIdx.x; i < n; i += 32) sum += row[i] * row[i];
    for (int d = 16; d > 0; d >>= 1) sum += __shfl_xor(sum, d);
    for (int i = threadIdx.x; i < n; i += 32) out[blockIdx.x * n + i] = row[i] * rsqrtf(sum + 1e-12f);
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "l2_normalize")
        out = torch.empty_like(x)
        kernel(grid=(x.shape[0], 1, 1), block=(32, 1, 1), args=[x, out, x.shape[1]])
        return out
