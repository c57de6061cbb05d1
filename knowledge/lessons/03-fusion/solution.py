import torch
import triton
import triton.language as tl


@triton.jit
def fused(
    gate_ptr, up_ptr, skip_ptr, y_ptr, n, BLOCK: tl.constexpr
):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    gate = tl.load(gate_ptr + index, mask=index < n)
    up = tl.load(up_ptr + index, mask=index < n)
    skip = tl.load(skip_ptr + index, mask=index < n)
    y = gate * tl.sigmoid(gate) * up + skip
    tl.store(y_ptr + index, y, mask=index < n)


class ModelNew(torch.nn.Module):
    def forward(self, gate, up, skip):
        n = gate.numel()
        grid = (triton.cdiv(n, 1024),)
        y = torch.empty_like(gate)
        fused[grid](gate, up, skip, y, n, BLOCK=1024)
        return y
