"""SiLU of one tensor times another."""

import torch
import triton
import triton.language as tl

SHAPE = (4096, 8192)
SMALL_SIZES = {"SHAPE": (2, 512)}


class Model(torch.nn.Module):
    def forward(self, gate, up):
        return torch.nn.functional.silu(gate) * up


def get_inputs():
    return [torch.randn(SHAPE), torch.randn(SHAPE)]


def get_init_inputs():
    return []


# Candidate
BLOCK = 1024
WARPS = 4
FUSED = True
SCATTERED = False


@triton.jit
def gated(gate_ptr, up_ptr, y_ptr, n, BLOCK: tl.constexpr, FUSED: tl.constexpr, SCATTERED: tl.constexpr):
    if SCATTERED:
        idx = tl.program_id(0) + tl.arange(0, BLOCK) * tl.num_programs(0)
    else:
        idx = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    y = tl.load(gate_ptr + idx, mask=idx < n)
    y *= tl.sigmoid(y)
    if FUSED:
        y *= tl.load(up_ptr + idx, mask=idx < n)
    tl.store(y_ptr + idx, y, mask=idx < n)


class ModelNew(torch.nn.Module):
    def forward(self, gate, up):
        y, n = torch.empty_like(gate), gate.numel()
        gated[(triton.cdiv(n, BLOCK),)](gate, up, y, n, BLOCK, FUSED, SCATTERED, num_warps=WARPS)
        return y if FUSED else y * up
