"""Scales each long row to unit length."""

import torch

ROWS = 2048
COLUMNS = 32768
SMALL_SIZES = {"ROWS": 3, "COLUMNS": 1000}


class Model(torch.nn.Module):
    def forward(self, x):
        squares = (x * x).sum(dim=1, keepdim=True)
        return x * torch.rsqrt(squares + 1e-6)


def get_inputs():
    return [torch.randn(ROWS, COLUMNS)]


def get_init_inputs():
    return []
