"""Pays a fresh process's start-up costs on the GPU while it is still waiting for a candidate."""

import contextlib

import torch

from . import cuda_cpp
from .guards import Guards
from .outputs import spot_places
from .provenance import fingerprint
from .stopwatch import Stopwatch
from .triton_private import compiler


def start_up() -> None:
    """The part that launches nothing, and so disturbs nobody's timing."""
    torch.cuda.synchronize()
    compiler.start_driver()
    with contextlib.suppress(OSError, RuntimeError):  # NVRTC matters only to a candidate that uses it.
        cuda_cpp.warm_up()


def warm_up(stopwatch: Stopwatch, libraries: list[str]) -> None:
    """`libraries` names the operators of the reference. CUDA loads each library's kernels on first use."""
    stopwatch.time(list)
    guards = Guards(torch.device("cuda"))
    with guards:
        square = torch.rand(1024, 1024, device="cuda")
    guards.verify()
    fingerprint(square.take(spot_places(square, 0)).view(torch.uint8).bitwise_not_())
    if any("mm" in name for name in libraries):
        torch.addmm(square[0], square, square @ square)
    if any("conv" in name for name in libraries):
        torch.conv2d(square.view(16, 16, 64, 64), square.view(-1, 16, 4, 4)[:16])
    torch.cuda.synchronize()
