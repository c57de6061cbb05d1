"""Asserts that it is on CUDA, names the device, asks for its size and uses libdevice."""

import torch
import torch.nn as nn
import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def leaky_scale(x_ptr, y_ptr, n, slope, gain, BLOCK: tl.constexpr):
    idx = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = idx < n
    x = tl.load(x_ptr + idx, mask=live)
    tl.store(y_ptr + idx, libdevice.copysign(tl.abs(tl.where(x > 0, x, x * slope)), x) * gain, mask=live)


class ModelNew(nn.Module):
    def __init__(self, slope, gain):
        super().__init__()
        self.slope = slope
        self.gain = gain

    def forward(self, x):
        x = x.contiguous()
        assert x.is_cuda and x.device.type == "cuda"
        assert torch.cuda.get_device_properties(x.device).multi_processor_count > 0
        y = torch.empty(x.shape, device="cuda")
        n = x.numel()
        leaky_scale[(triton.cdiv(n, 4096),)](x, y, n, self.slope, self.gain, BLOCK=4096)
        return y
