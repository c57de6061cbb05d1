"""Stands in for kernels with library calls, counts its passes, and derives a buffer from a weight."""

import torch
from torch import nn

PASSES = []


class Gate(torch.autograd.Function):
    @staticmethod
    def forward(ctx, z, gain, half_gain):
        PASSES.append("forward")
        unit = torch.tanh(z)
        ctx.save_for_backward(unit, gain)
        return unit * half_gain * 2

    @staticmethod
    def backward(ctx, dy):
        PASSES.append("backward")
        assert dy.is_contiguous()
        unit, gain = ctx.saved_tensors
        return dy * gain * (1 - unit * unit), (dy * unit).sum(0), None


class ModelNew(nn.Module):
    def __init__(self, width, slope=0.5):
        super().__init__()
        self.slope = slope
        self.proj = nn.Linear(width, width, bias=False)
        self.gain = nn.Parameter(torch.ones(width))

    def prepare(self):
        self.half_gain = self.gain.detach() / 2

    def forward(self, x, mask=None, repeats=1):
        y = Gate.apply(self.proj(x) * self.slope, self.gain, self.half_gain)
        return {"more": [x * repeats, None], "y": y * mask}
