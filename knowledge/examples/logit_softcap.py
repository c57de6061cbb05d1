"""Soft-capping of the final logits, as in Gemma 2."""

import torch
from torch import nn

TOKENS = 512
VOCABULARY = 256000
SMALL_SIZES = {"TOKENS": 3, "VOCABULARY": 1100}


class Model(nn.Module):
    def __init__(self, cap):
        super().__init__()
        self.cap = cap

    def forward(self, logits):
        return self.cap * torch.tanh(logits / self.cap)


def get_inputs():
    return [10 * torch.randn(TOKENS, VOCABULARY)]


def get_init_inputs():
    return [30.0]
