import torch
import triton
import triton.language as tl


@triton.jit
def blend(x_ptr, y_ptr, channels, BLOCK: tl.constexpr):
    channel = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = channel < channels
    average = tl.load(y_ptr + channel, mask=inside)
    x = tl.load(x_ptr + channel, mask=inside)
    average = 0.9 * average + 0.1 * x
    tl.store(y_ptr + channel, average, mask=inside)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        steps, channels = x.shape
        y = x.new_zeros(channels)
        grid = (triton.cdiv(channels, 128),)
        for step in range(steps):
            blend[grid](x[step], y, channels, BLOCK=128)
        return y
