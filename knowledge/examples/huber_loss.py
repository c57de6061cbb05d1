"""The mean Huber loss over every pixel, as in training a diffusion model."""

import torch
import torch.nn.functional as F
from torch import nn

BATCH = 256
CHANNELS = 16
SIDE = 128
SMALL_SIZES = {"BATCH": 3, "CHANNELS": 4, "SIDE": 31}


class Model(nn.Module):
    def forward(self, prediction, target):
        return F.huber_loss(prediction, target, delta=1.0)


def get_inputs():
    return [torch.randn(BATCH, CHANNELS, SIDE, SIDE), torch.randn(BATCH, CHANNELS, SIDE, SIDE)]


def get_init_inputs():
    return []
