"""A square product in fp16."""

import torch
import triton
import triton.language as tl

SIZE = 4096
SMALL_SIZES = {"SIZE": 128}


class Model(torch.nn.Module):
    def forward(self, a, b):
        return a @ b


def get_inputs():
    return [torch.randn(SIZE, SIZE).half(), torch.randn(SIZE, SIZE).half()]


def get_init_inputs():
    return []


# Candidate
TILE = 128
DEPTH = 64
WARPS = 4
STAGES = 3


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, size, TILE: tl.constexpr, DEPTH: tl.constexpr):
    m = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    n = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, size, DEPTH):
        k = first + tl.arange(0, DEPTH)
        total = tl.dot(tl.load(a_ptr + m * size + k[None, :]), tl.load(b_ptr + k[:, None] * size + n), total)
    tl.store(c_ptr + m * size + n, total)


class ModelNew(torch.nn.Module):
    def forward(self, a, b):
        c, size = torch.empty_like(a), a.shape[0]
        matmul[size // TILE, size // TILE](a, b, c, size, TILE, DEPTH, num_warps=WARPS, num_stages=STAGES)
        return c
