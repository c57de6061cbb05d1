"""SwiGLU: the gated activation of Llama's feed-forward block."""

import torch
import torch.nn.functional as F
from torch import nn

TOKENS = 8192
HIDDEN = 11008
SMALL_SIZES = {"TOKENS": 9, "HIDDEN": 344}


class Model(nn.Module):
    def forward(self, gate, up):
        return F.silu(gate) * up


def get_inputs():
    return [torch.randn(TOKENS, HIDDEN), torch.randn(TOKENS, HIDDEN)]


def get_init_inputs():
    return []
