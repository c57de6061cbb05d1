"""A residual add and RMSNorm that returns both, as between a decoder's blocks."""

import torch
from torch import nn

TOKENS = 8192
HIDDEN = 5120
SMALL_SIZES = {"TOKENS": 7, "HIDDEN": 200}


class Model(nn.Module):
    def __init__(self, hidden, eps=1e-6):
        super().__init__()
        self.weight = nn.Parameter(1 + 0.1 * torch.randn(hidden))
        self.eps = eps

    def forward(self, x, residual):
        residual = residual + x
        mean_square = residual.pow(2).mean(dim=-1, keepdim=True)
        return residual * torch.rsqrt(mean_square + self.eps) * self.weight, residual


def get_inputs():
    return [torch.randn(TOKENS, HIDDEN), torch.randn(TOKENS, HIDDEN)]


def get_init_inputs():
    return [HIDDEN]
