import torch

SOURCE = """
#include <math.h>
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = expf(x[i]);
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
        "#include <math.h>": "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <mma.h>",
        "expf(x[i])": "fmaxf(expf(x[(size_t)min(i, n)]), 0.0f)",
    }
]
OTHER_FORMS = [{"math.h": "cstdint"}, {"math.h": "torch/extension.h"}]
