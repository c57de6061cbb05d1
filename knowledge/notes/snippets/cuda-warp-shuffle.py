import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = i < n ? x[i] : 0.0f;
    for (int d = 16; d > 0; d >>= 1) v += __shfl_down(v, d);
    if (i < n) out[i] = v;
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out


FIXES = [
    {"__shfl_down(": "__shfl_down_sync(0xffffffffu, "},
    {"__shfl_down(": "__shfl_xor_sync(0xffffffffu, "},
]
OTHER_FORMS = [{"__shfl_down(v, d)": "__shfl_xor(v, d) + __shfl(v, 0) + __shfl_down_sync(v, d)"}]
