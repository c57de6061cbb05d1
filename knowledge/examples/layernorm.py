"""LayerNorm with a learned scale and shift, as in BERT."""

import torch
from torch import nn

BATCH = 128
SEQUENCE = 512
HIDDEN = 1024
SMALL_SIZES = {"BATCH": 2, "SEQUENCE": 5, "HIDDEN": 200}


class Model(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.norm = nn.LayerNorm(hidden)
        nn.init.normal_(self.norm.weight, mean=1.0, std=0.1)
        nn.init.normal_(self.norm.bias, std=0.1)

    def forward(self, x):
        return self.norm(x)


def get_inputs():
    return [torch.randn(BATCH, SEQUENCE, HIDDEN)]


def get_init_inputs():
    return [HIDDEN]
