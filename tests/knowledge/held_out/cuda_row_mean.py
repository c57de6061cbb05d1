import torch

SOURCE = r"""
extern "C" __global__ void row_mean(const float* x, float* out, int n) {
    __shared__ float partial[blockDim.x];
    float sum = 0.0f;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[blockIdx.x * n + i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int s = blockDim.x / 2; s > 0; s >>= 1) {
        if (threadIdx.x < s) partial[threadIdx.x] += partial[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0] / n;
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "row_mean")
        out = x.new_empty(x.shape[0])
        kernel(grid=(x.shape[0], 1, 1), block=(256, 1, 1), args=[x, out, x.shape[1]])
        return out
