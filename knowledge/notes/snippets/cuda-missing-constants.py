import torch

SOURCE = """
__global__ void apply(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = fmaxf(-INFINITY, x[i]);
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
        "__global__": (
            "#define INFINITY __int_as_float(0x7f800000)\n#define FLT_MAX 3.402823466e+38f\n__global__"
        ),
        "x[i])": "fminf(x[i], FLT_MAX))",
    }
]
OTHER_FORMS = [{"INFINITY": "(FLT_MAX + M_PI + NAN + INT_MAX + CUDART_INF_F)"}]
