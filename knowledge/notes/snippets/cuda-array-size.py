import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ float tile[blockDim.x];
    tile[threadIdx.x] = i < n ? x[i] : 0.0f;
    __syncthreads();
    if (i < n) out[i] = tile[0];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out


FIXES = [
    {
        "__shared__ float tile[blockDim.x]": "extern __shared__ float tile[]",
        "out, n])": "out, n], shared_mem=256 * 4)",
    },
    {"__shared__ float tile[blockDim.x]": "constexpr int TILE = 256; __shared__ float tile[TILE]"},
]
