"""The mean cross-entropy loss of a language model's logits."""

import torch
import torch.nn.functional as F
from torch import nn

TOKENS = 4096
VOCABULARY = 50304
SMALL_SIZES = {"TOKENS": 6, "VOCABULARY": 5000}


class Model(nn.Module):
    def forward(self, logits, targets):
        return F.cross_entropy(logits, targets)


def get_inputs():
    return [torch.randn(TOKENS, VOCABULARY), torch.randint(VOCABULARY, (TOKENS,))]


def get_init_inputs():
    return []
