"""A moving average over time, for many channels."""

import torch

STEPS = 64
CHANNELS = 16384
SMALL_SIZES = {"STEPS": 5, "CHANNELS": 304}


class Model(torch.nn.Module):
    def forward(self, x):
        average = torch.zeros_like(x[0])
        for step in range(x.shape[0]):
            average = 0.9 * average + 0.1 * x[step]
        return average


def get_inputs():
    return [torch.randn(STEPS, CHANNELS)]


def get_init_inputs():
    return []
