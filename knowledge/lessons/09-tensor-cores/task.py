"""A linear layer with ReLU, in fp16."""

import torch

M = 4096
N = 4096
K = 4096
SMALL_SIZES = {"M": 260, "N": 136, "K": 72}


class Model(torch.nn.Module):
    def forward(self, x, weight):
        return torch.relu(x @ weight.T)


def get_inputs():
    weight = torch.randn(N, K) / K**0.5
    return [torch.randn(M, K).half(), weight.half()]


def get_init_inputs():
    return []
