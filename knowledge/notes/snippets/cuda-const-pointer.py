import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    reinterpret_cast<float4*>(out)[i] = reinterpret_cast<float4*>(x)[i];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n // 4 + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n // 4])
        return out


FIXES = [{"<float4*>(x)": "<const float4*>(x)"}]
OTHER_FORMS = [{"reinterpret_cast<float4*>(out)[i] = reinterpret_cast<float4*>(x)[i]": "x[i] = 0.0f"}]
