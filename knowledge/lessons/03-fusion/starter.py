import torch
import triton
import triton.language as tl


@triton.jit
def silu(x_ptr, y_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + index, mask=index < n)
    tl.store(y_ptr + index, x * tl.sigmoid(x), mask=index < n)


@triton.jit
def multiply(a_ptr, b_ptr, y_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a = tl.load(a_ptr + index, mask=index < n)
    b = tl.load(b_ptr + index, mask=index < n)
    tl.store(y_ptr + index, a * b, mask=index < n)


@triton.jit
def add(a_ptr, b_ptr, y_ptr, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a = tl.load(a_ptr + index, mask=index < n)
    b = tl.load(b_ptr + index, mask=index < n)
    tl.store(y_ptr + index, a + b, mask=index < n)


class ModelNew(torch.nn.Module):
    def forward(self, gate, up, skip):
        n = gate.numel()
        grid = (triton.cdiv(n, 1024),)
        active = torch.empty_like(gate)
        gated = torch.empty_like(gate)
        y = torch.empty_like(gate)
        silu[grid](gate, active, n, BLOCK=1024)
        multiply[grid](active, up, gated, n, BLOCK=1024)
        add[grid](gated, skip, y, n, BLOCK=1024)
        return y
