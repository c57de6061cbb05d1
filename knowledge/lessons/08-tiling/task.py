"""A matrix product in fp16."""

import torch

M = 4096
N = 4096
K = 4096
SMALL_SIZES = {"M": 260, "N": 136, "K": 72}


class Model(torch.nn.Module):
    def forward(self, a, b):
        return a @ b


def get_inputs():
    return [torch.randn(M, K).half(), torch.randn(K, N).half()]


def get_init_inputs():
    return []
