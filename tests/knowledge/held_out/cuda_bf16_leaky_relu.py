import torch

SOURCE = r"""
extern "C" __global__ void leaky_relu(const __nv_bfloat16* x, __nv_bfloat16* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = __bfloat162float(x[i]);
    out[i] = __float2bfloat16(v > 0.0f ? v : 0.01f * v);
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        kernel = torch.cuda._compile_kernel(SOURCE, "leaky_relu")
        out = torch.empty_like(x)
        kernel(grid=((x.numel() + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, x.numel()])
        return out


def get_inputs():
    return [torch.randn(64, 1000, dtype=torch.bfloat16)]
