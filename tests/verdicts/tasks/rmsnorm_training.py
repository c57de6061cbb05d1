"""RMS norm in bf16 as a language model has it, at three sequence lengths."""

import torch
import torch.nn as nn

BATCH = 2
SEQ = 64
WIDTH = 96
WORKLOADS = [
    {"name": "short", "weight": 6, "sizes": {"SEQ": 16}},
    {"name": "usual", "weight": 3},
    {"name": "long", "weight": 1, "sizes": {"SEQ": 512}},
]


class Model(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width, dtype=torch.bfloat16))

    def forward(self, x):
        wide = x.float()
        normed = wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + 1e-6)
        return self.weight * normed.to(x.dtype)


def get_inputs():
    return [torch.randn(BATCH, SEQ, WIDTH, dtype=torch.bfloat16)]


def get_init_inputs():
    return [WIDTH]
