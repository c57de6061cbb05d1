import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float* p = x + 4 * i;
    float* q = out + 4 * i;
    if (4 * i + 4 <= n && (size_t)p % 16 == 0 && (size_t)q % 16 == 0) {
        *reinterpret_cast<float4*>(q) = *reinterpret_cast<const float4*>(p);
    } else {
        for (int j = 0; j < 4 && 4 * i + j < n; ++j) q[j] = p[j];
    }
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 1023) // 1024, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out
