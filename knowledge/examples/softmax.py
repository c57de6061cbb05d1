"""Softmax over each row, as in attention."""

import torch
from torch import nn

ROWS = 8192
COLUMNS = 8000
SMALL_SIZES = {"ROWS": 7, "COLUMNS": 250}


class Model(nn.Module):
    def forward(self, x):
        return torch.softmax(x, dim=-1)


def get_inputs():
    return [torch.randn(ROWS, COLUMNS)]


def get_init_inputs():
    return []
