"""Softmax over long rows."""

import torch
import triton
import triton.language as tl

SHAPE = (4096, 8192)
SMALL_SIZES = {"SHAPE": (2, 200)}


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(x, dim=1)


def get_inputs():
    return [torch.randn(SHAPE)]


def get_init_inputs():
    return []


# Candidate
BLOCK = 8192
WARPS = 8


@triton.jit
def softmax(x_ptr, y_ptr, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    start = tl.program_id(0) * WIDTH
    top, total = float("-inf"), 0.0
    for first in range(0, WIDTH, BLOCK):
        x = tl.load(x_ptr + start + first + lanes, mask=first + lanes < WIDTH, other=float("-inf"))
        new_top = tl.maximum(top, tl.max(x))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(x - new_top))
        top = new_top
    for first in range(0, WIDTH, BLOCK):
        x = tl.load(x_ptr + start + first + lanes, mask=first + lanes < WIDTH, other=float("-inf"))
        tl.store(y_ptr + start + first + lanes, tl.exp(x - top) / total, mask=first + lanes < WIDTH)


class ModelNew(torch.nn.Module):
    def forward(self, x):
        y = torch.empty_like(x)
        softmax[(x.shape[0],)](x, y, x.shape[1], BLOCK, num_warps=WARPS)
        return y
