import torch
import triton
import triton.language as tl


@triton.jit
def avg_pool(x_ptr, out_ptr, hw):
    channel = tl.program_id(0)
    offs = tl.arange(0, hw)
    x = tl.load(x_ptr + channel * hw + offs)
    tl.store(out_ptr + channel, tl.sum(x, axis=0) / hw)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(x.shape[:2])
        avg_pool[(out.numel(),)](x, out, x.shape[2] * x.shape[3])
        return out


def get_inputs():
    return [torch.randn(8, 64, 16, 16)]
