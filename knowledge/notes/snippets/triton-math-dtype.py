import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * n + cols
    mask = cols < n
    x = tl.load(x_ptr + offsets, mask=mask, other=0.0)
    y = tl.exp(x)
    tl.store(out_ptr + offsets, y, mask=mask)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(x.shape[0],)](x, out, x.shape[1], BLOCK=1024)
        return out


def get_inputs():
    return [torch.empty(64, 1000, dtype=torch.float16)]


FIXES = [{"other=0.0)": "other=0.0).to(tl.float32)"}]
OTHER_FORMS = [
    {
        "import triton.language as tl\n": (
            "import triton.language as tl\nfrom triton.language.extra import libdevice\n"
        ),
        "tl.exp": "libdevice.tanh",
    },
    {"tl.exp": "tl.sigmoid"},
    {"tl.exp": "tl.erf"},
    {"tl.exp(x)": "tl.sqrt(n)"},
]
