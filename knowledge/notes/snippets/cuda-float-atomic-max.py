import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i];
    atomicMax(out, v);
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out


FIXES = [
    {
        "atomicMax(out, v);": (
            "if (__float_as_int(v) >= 0) atomicMax((int*)out, __float_as_int(v));\n"
            "else atomicMin((unsigned*)out, __float_as_uint(v));"
        )
    }
]
OTHER_FORMS = [{"atomicMax": "atomicMin"}]
