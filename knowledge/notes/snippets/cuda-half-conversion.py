import torch

SOURCE = """
#include <cuda_fp16.h>
__global__ void apply(const __half* x, __half* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i];
    out[i] = __float2half(v * v);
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


FIXES = [{"= x[i];": "= __half2float(__hfma(x[i], __hadd(x[i], x[i]), __hmul(x[i], x[i])));"}]
OTHER_FORMS = [
    {"float v = x[i];": "float v = out[i]; __half h = v; h = h + h; h = x[i] * h;"},
    {"cuda_fp16": "cuda_bf16", "__half*": "__nv_bfloat16*", "__float2half": "__float2bfloat16"},
]
