"""A gated activation and a residual, as in a transformer."""

import torch

N = 2**25
SMALL_SIZES = {"N": 2500}


class Model(torch.nn.Module):
    def forward(self, gate, up, skip):
        return torch.nn.functional.silu(gate) * up + skip


def get_inputs():
    return [torch.randn(N), torch.randn(N), torch.randn(N)]


def get_init_inputs():
    return []
