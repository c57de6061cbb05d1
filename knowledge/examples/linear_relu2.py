"""A linear layer and squared ReLU, as in Nemotron's feed-forward block."""

import torch
from torch import nn

TOKENS = 32768
FEATURES = 256
HIDDEN = 1024
SMALL_SIZES = {"TOKENS": 13, "FEATURES": 24, "HIDDEN": 200}


class Model(nn.Module):
    def __init__(self, features, hidden):
        super().__init__()
        self.linear = nn.Linear(features, hidden)

    def forward(self, x):
        return torch.relu(self.linear(x)).square()


def get_inputs():
    return [torch.randn(TOKENS, FEATURES)]


def get_init_inputs():
    return [FEATURES, HIDDEN]
