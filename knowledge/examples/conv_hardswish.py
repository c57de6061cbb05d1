"""A 1x1 convolution with a bias and hard swish, as in MobileNetV3."""

import torch
import torch.nn.functional as F
from torch import nn

BATCH = 128
CHANNELS = 40
EXPANDED = 240
SIDE = 56
SMALL_SIZES = {"BATCH": 2, "CHANNELS": 5, "EXPANDED": 14, "SIDE": 9}


class Model(nn.Module):
    def __init__(self, channels, expanded):
        super().__init__()
        self.conv = nn.Conv2d(channels, expanded, kernel_size=1)

    def forward(self, x):
        return F.hardswish(self.conv(x))


def get_inputs():
    return [torch.randn(BATCH, CHANNELS, SIDE, SIDE)]


def get_init_inputs():
    return [CHANNELS, EXPANDED]
