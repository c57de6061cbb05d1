"""Hands the layer to torch.compile."""

import torch
import torch.nn as nn


@torch.compile
def softmax(x):
    return torch.softmax(x, dim=1)


class ModelNew(nn.Module):
    def forward(self, x):
        return softmax(x)
