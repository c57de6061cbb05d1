import torch

SOURCE = r"""
float softplus(float v) { return v > 20.0f ? v : log1pf(expf(v)); }

extern "C" __global__ void mish(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = x[i] * tanhf(softplus(x[i]));
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "mish")
        out = torch.empty_like(x)
        kernel(grid=((x.numel() + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, x.numel()])
        return out
