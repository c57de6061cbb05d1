import torch

SOURCE = """
__global__ void apply(const __half* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = __half2float(x[i]);
}
"""


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out, n = torch.empty_like(x), x.numel()
        kernel = torch.cuda._compile_kernel(SOURCE, "apply")
        kernel(grid=((n + 255) // 256, 1, 1), block=(256, 1, 1), args=[x, out, n])
        return out


def get_inputs():
    return [torch.empty(64, 1000, dtype=torch.float16)]


FIXES = [
    {"__global__": "#include <cuda_fp16.h>\n__global__"},
    {
        "__global__": "#include <cuda_bf16.h>\n__global__",
        "__half2float": "__bfloat162float",
        "__half*": "__nv_bfloat16*",
    },
]
OTHER_FORMS = [
    {"out[i] =": "half a; __half2 b; half2 c; __nv_bfloat16 d; out[i] ="},
    {"const __half*": "const float*"},
]
