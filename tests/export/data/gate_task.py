"""A gated scale with a keyword argument and a nested result."""

import torch
from torch import nn

rows = 4
width = 16

WORKLOADS = [{"name": "few", "weight": 3, "sizes": {"rows": 4}}, {"name": "many", "sizes": {"rows": 12}}]


class Model(nn.Module):
    def __init__(self, width, slope=0.5):
        super().__init__()
        self.slope = slope
        self.proj = nn.Linear(width, width, bias=False)
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, x, mask=None, repeats=1):
        y = torch.tanh(self.proj(x) * self.slope) * self.gain * mask
        return {"y": y, "more": (x * repeats, None)}


def get_init_inputs():
    return [width]


def get_inputs():
    return [torch.randn(rows, width).requires_grad_()]


def get_keyword_inputs():
    return {"mask": torch.rand(rows, 1), "repeats": 2 * rows}
