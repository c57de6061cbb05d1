import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ float tile[16384];
    tile[threadIdx.x] = i < n ? x[i] : 0.0f;
    __syncthreads();
    if (i < n) out[i] = tile[n % 256];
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
        "__shared__ float tile[16384]": "extern __shared__ float tile[]",
        "kernel(grid": "kernel.set_shared_memory_config(65536)\n        kernel(grid",
        "out, n])": "out, n], shared_mem=65536)",
    }
]
OTHER_FORMS = [
    {
        "__shared__ float tile[16384]": "extern __shared__ float tile[]",
        "out, n])": "out, n], shared_mem=65536)",
    },
    {
        "tile[16384]": "tile[256]",
        "kernel(grid": "kernel.set_shared_memory_config(1 << 20)\n        kernel(grid",
    },
]
