import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = tl.tanh(x)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


FIXES = [
    {
        "import triton.language as tl\n": (
            "import triton.language as tl\nfrom triton.language.extra import libdevice\n"
        ),
        "tl.tanh(x)": (
            "libdevice.tanh(x) + libdevice.pow(x, 2.5) + libdevice.log1p(x) + "
            "libdevice.expm1(x)\n"
            "    y = tl.where(libdevice.isnan(y), float('inf'), libdevice.rint(y)) * "
            "tl.sigmoid(x)\n"
            "    y = tl.exp(y) + tl.log(y) + tl.sqrt(y) + tl.rsqrt(y) + tl.sin(y) + tl.cos(y)"
            "\n"
            "    y = tl.erf(y) + tl.abs(y) + tl.floor(y) + tl.clamp(y, 0.0, 1.0)"
        ),
    }
]
OTHER_FORMS = [
    {"tl.tanh": "tl.math.tanh"},
    {"tl.tanh": "tl.mean"},
    {"tl.tanh": "tl.pow"},
    {"tl.tanh": "tl.log1p"},
]
