"""A bias and the tanh form of GELU, as in GPT-2's feed-forward block."""

import torch
import torch.nn.functional as F
from torch import nn

TOKENS = 16384
HIDDEN = 3072
SMALL_SIZES = {"TOKENS": 11, "HIDDEN": 300}


class Model(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.bias = nn.Parameter(0.1 * torch.randn(hidden))

    def forward(self, x):
        return F.gelu(x + self.bias, approximate="tanh")


def get_inputs():
    return [torch.randn(TOKENS, HIDDEN)]


def get_init_inputs():
    return [HIDDEN]
