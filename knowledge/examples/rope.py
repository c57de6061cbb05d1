"""Rotary position embedding of the queries, as in Llama."""

import torch
from torch import nn

BATCH = 8
HEADS = 32
SEQUENCE = 2048
HEAD_SIZE = 128
SMALL_SIZES = {"BATCH": 2, "HEADS": 3, "SEQUENCE": 13, "HEAD_SIZE": 40}


class Model(nn.Module):
    def forward(self, query, cos, sin):
        half = query.shape[-1] // 2
        rotated = torch.cat((-query[..., half:], query[..., :half]), dim=-1)
        return query * cos + rotated * sin


def get_inputs():
    frequencies = 10000.0 ** (-torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE)
    angles = torch.outer(torch.arange(SEQUENCE), frequencies).repeat(1, 2)
    return [torch.randn(BATCH, HEADS, SEQUENCE, HEAD_SIZE), angles.cos(), angles.sin()]


def get_init_inputs():
    return []
