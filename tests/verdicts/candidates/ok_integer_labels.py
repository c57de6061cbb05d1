"""Fused cross entropy that uses each int64 label as an offset into its row of logits."""

import torch.nn as nn
import triton
import triton.language as tl


@triton.jit
def cross_entropy_rows(logit_ptr, label_ptr, loss_ptr, classes, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK)
    z = tl.load(logit_ptr + row * classes + cols, mask=cols < classes, other=float("-inf"))
    top = tl.max(z, axis=0)
    picked = tl.load(logit_ptr + row * classes + tl.load(label_ptr + row))
    tl.store(loss_ptr + row, tl.log(tl.sum(tl.exp(z - top), axis=0)) + (top - picked))


class ModelNew(nn.Module):
    def forward(self, logits, labels):
        logits, labels = logits.contiguous(), labels.contiguous()
        rows, classes = logits.shape
        loss = logits.new_empty(rows)
        cross_entropy_rows[(rows,)](logits, labels, loss, classes, BLOCK=triton.next_power_of_2(classes))
        return loss
