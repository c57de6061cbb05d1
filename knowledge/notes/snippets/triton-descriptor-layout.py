import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    source = tl.make_tensor_descriptor(x_ptr, [64, n], [n, 1], [16, BLOCK])
    target = tl.make_tensor_descriptor(out_ptr, [64, n], [n, 1], [16, BLOCK])
    target.store([0, 0], source.load([0, 0]) * 2)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = torch.empty_like(x)
        kernel[(1,)](x, out, x.shape[1], BLOCK=2)
        return out


FIXES = [{"BLOCK=2": "BLOCK=4"}]
OTHER_FORMS = [{"BLOCK=2": "BLOCK=16", "[n, 1]": "[1, 64]"}]
