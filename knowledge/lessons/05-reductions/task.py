"""The squared length of a vector, as in gradient clipping."""

import torch

N = 2**27
SMALL_SIZES = {"N": 70_001}


class Model(torch.nn.Module):
    def forward(self, x):
        return (x * x).sum()


def get_inputs():
    return [torch.randn(N)]


def get_init_inputs():
    return []
