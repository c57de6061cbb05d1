"""Adds a bias to every row of a matrix."""

import torch

ROWS = 8192
COLUMNS = 8000
SMALL_SIZES = {"ROWS": 37, "COLUMNS": 100}


class Model(torch.nn.Module):
    def forward(self, x, bias):
        return x + bias


def get_inputs():
    return [torch.randn(ROWS, COLUMNS), torch.randn(COLUMNS)]


def get_init_inputs():
    return []
