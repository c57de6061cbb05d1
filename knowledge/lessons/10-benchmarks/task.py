"""Softmax over each row."""

import torch

ROWS = 16384
COLUMNS = 4000
SMALL_SIZES = {"ROWS": 5}


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(x, dim=1)


def get_inputs():
    return [torch.randn(ROWS, COLUMNS)]


def get_init_inputs():
    return []
