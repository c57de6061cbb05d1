import torch

SOURCE = r"""
#define TILE 128

extern "C" __global__ void transpose(const float* x, float* out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int row0 = blockIdx.y * TILE, col0 = blockIdx.x * TILE;
    for (int r = threadIdx.y; r < TILE; r += blockDim.y)
        for (int c = threadIdx.x; c < TILE; c += blockDim.x) tile[r][c] = x[(row0 + r) * n + col0 + c];
    __syncthreads();
    for (int r = threadIdx.y; r < TILE; r += blockDim.y)
        for (int c = threadIdx.x; c < TILE; c += blockDim.x) out[(col0 + r) * n + row0 + c] = tile[c][r];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "transpose")
        n = x.shape[0]
        out = torch.empty_like(x)
        kernel(grid=(n // 128, n // 128, 1), block=(32, 8, 1), args=[x, out, n])
        return out


def get_inputs():
    return [torch.randn(1024, 1024)]
