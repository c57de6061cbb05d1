"""The log of softmax's denominator, over a vocabulary."""

import torch

ROWS = 2048
COLUMNS = 128_000
SMALL_SIZES = {"ROWS": 3, "COLUMNS": 5000}


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.logsumexp(x, dim=1)


def get_inputs():
    return [torch.randn(ROWS, COLUMNS)]


def get_init_inputs():
    return []
