import torch

SOURCE = r"""
extern "C" __global__ void residual_add(const float4* x, const float4* skip, float4* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) out[i] = x[i] + skip[i];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x, skip):
        kernel = torch.cuda._compile_kernel(SOURCE, "residual_add")
        out = torch.empty_like(x)
        kernel(grid=((x.numel() + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, skip, out, x.numel()])
        return out


def get_inputs():
    return [torch.randn(64, 1000), torch.randn(64, 1000)]
