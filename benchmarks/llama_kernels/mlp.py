"""The gated MLP: library matrix products around one kernel for the gate and one for its gradients."""

import torch
import triton
import triton.language as tl
from torch import nn

BLOCK = 2048


@triton.jit
def gate_forward(gate_ptr, up_ptr, hidden_ptr, count, BLOCK: tl.constexpr):
    places = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    live = places < count
    gate = tl.load(gate_ptr + places, mask=live).to(tl.float32)
    up = tl.load(up_ptr + places, mask=live).to(tl.float32)
    tl.store(hidden_ptr + places, gate * tl.sigmoid(gate) * up, mask=live)


@triton.jit
def gate_backward(d_hidden_ptr, gate_ptr, up_ptr, d_gate_ptr, d_up_ptr, count, BLOCK: tl.constexpr):
    places = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    live = places < count
    d_hidden = tl.load(d_hidden_ptr + places, mask=live).to(tl.float32)
    gate = tl.load(gate_ptr + places, mask=live).to(tl.float32)
    up = tl.load(up_ptr + places, mask=live).to(tl.float32)
    sigmoid = tl.sigmoid(gate)
    tl.store(d_gate_ptr + places, d_hidden * up * sigmoid * (1 + gate * (1 - sigmoid)), mask=live)
    tl.store(d_up_ptr + places, d_hidden * gate * sigmoid, mask=live)


class GatedProjection(torch.autograd.Function):
    """The two projections are inside, so that their input gradients add up within a matrix product."""

    @staticmethod
    def forward(ctx, x, gate_weight, up_weight):
        gate, up = x @ gate_weight.t(), x @ up_weight.t()
        hidden = torch.empty_like(gate)
        gate_forward[(triton.cdiv(gate.numel(), BLOCK),)](gate, up, hidden, gate.numel(), BLOCK, num_warps=8)
        ctx.save_for_backward(x, gate_weight, up_weight, gate, up)
        return hidden

    @staticmethod
    def backward(ctx, d_hidden):
        x, gate_weight, up_weight, gate, up = ctx.saved_tensors
        d_gate, d_up = torch.empty_like(gate), torch.empty_like(up)
        gate_backward[(triton.cdiv(gate.numel(), BLOCK),)](
            d_hidden.contiguous(), gate, up, d_gate, d_up, gate.numel(), BLOCK, num_warps=8
        )
        wanted = ctx.needs_input_grad
        return (
            (d_gate @ gate_weight).addmm_(d_up, up_weight) if wanted[0] else None,
            d_gate.t() @ x if wanted[1] else None,
            d_up.t() @ x if wanted[2] else None,
        )


class ModelNew(nn.Module):
    def __init__(self, hidden_size, intermediate_size):
        super().__init__()
        self.gate_proj = nn.Linear(hidden_size, intermediate_size, bias=False, dtype=torch.bfloat16)
        self.up_proj = nn.Linear(hidden_size, intermediate_size, bias=False, dtype=torch.bfloat16)
        self.down_proj = nn.Linear(intermediate_size, hidden_size, bias=False, dtype=torch.bfloat16)

    def forward(self, x):
        hidden = GatedProjection.apply(x.flatten(0, -2), self.gate_proj.weight, self.up_proj.weight)
        return self.down_proj(hidden.unflatten(0, x.shape[:-1]))
