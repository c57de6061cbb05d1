"""Leaky ReLU of a long vector."""

import torch

N = 50_000_017
SMALL_SIZES = {"N": 2193}


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.where(x > 0, x, 0.1 * x)


def get_inputs():
    return [torch.randn(N)]


def get_init_inputs():
    return []
