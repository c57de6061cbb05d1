"""Rounds operands as tensor cores do wherever TF32 is allowed, so that calibration sees that error."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

# The places of the operands that tensor cores multiply.
_CONVOLUTIONS = {"aten::convolution": (0, 1), "aten::convolution_backward": (0, 1, 2)}
_PRODUCTS = {"aten::mm": (0, 1), "aten::bmm": (0, 1), "aten::addmm": (1, 2), "aten::baddbmm": (1, 2)}
_DROPPED_BITS = 13


class Tf32Operands(TorchDispatchMode):
    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        operands = _CONVOLUTIONS if torch.backends.cudnn.allow_tf32 else {}
        operands = operands | (_PRODUCTS if torch.backends.cuda.matmul.allow_tf32 else {})
        places = operands.get(func._schema.name, ())
        rounded = [_rounded(value) if place in places else value for place, value in enumerate(args)]
        return func(*rounded, **(kwargs or {}))


def _rounded(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.dtype != torch.float32:
        return tensor
    bits: torch.Tensor = tensor.view(torch.int32) + 2 ** (_DROPPED_BITS - 1)
    return bits.bitwise_and_(-(2**_DROPPED_BITS)).view(torch.float32)
