import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 v = reinterpret_cast<const float4*>(x)[i];
    reinterpret_cast<float4*>(out)[i] = v * 2.0f;
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n // 4 + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n // 4])
        return out


FIXES = [{"v * 2.0f": "make_float4(v.x * 2.0f, v.y * 2.0f, v.z * 2.0f, v.w * 2.0f)"}]
OTHER_FORMS = [{"float4": "float2"}, {"reinterpret_cast<const float4*>(x)[i]": "x[i]"}]
