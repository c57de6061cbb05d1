"""Scaling, a causal mask and softmax over attention scores, as in GPT-2."""

import torch
from torch import nn

BATCH = 8
HEADS = 12
SEQUENCE = 1024
SMALL_SIZES = {"BATCH": 1, "HEADS": 2, "SEQUENCE": 11}


class Model(nn.Module):
    def __init__(self, head_size):
        super().__init__()
        self.scale = head_size**-0.5

    def forward(self, scores):
        positions = torch.arange(scores.shape[-1], device=scores.device)
        future = positions[None, :] > positions[:, None]
        return torch.softmax((scores * self.scale).masked_fill(future, float("-inf")), dim=-1)


def get_inputs():
    return [torch.randn(BATCH, HEADS, SEQUENCE, SEQUENCE)]


def get_init_inputs():
    return [64]
