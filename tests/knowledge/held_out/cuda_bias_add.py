import torch

SOURCE = r"""
extern "C" __global__ void bias_add(const float* x, const float* bias, float* out, int n, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = x[i] + bias[i % cols];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x, bias):
        kernel = torch.cuda._compile_kernel(SOURCE, "bias_add")
        out = torch.empty_like(x)
        kernel(
            grid=((x.numel() + 255) // 256, 1, 1),
            block=(256, 1, 1),
            args=[x, bias, out, x.numel(), x.shape[1:]],
        )
        return out


def get_inputs():
    return [torch.randn(64, 1000), torch.randn(1000)]
