import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int64_t at = i;
    out[at] = x[at];
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out


FIXES = [{"__global__": "using int64_t = long long;\n__global__"}]
OTHER_FORMS = [
    {"int64_t at = i;": ("int at = i; uint64_t a; int32_t b; uint32_t c; int8_t d; uint8_t e; uintptr_t f;")}
]
