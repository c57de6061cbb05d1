"""Exposes work on a second stream that is not ordered with the caller's, by holding one of the two back."""

from collections.abc import Callable
from typing import Any

import torch

from .protocol import Rejection
from .provenance import live
from .tasks import span, tensors_in

_DELAY_CYCLES = 12_000_000
"""More than the longest head start, which is all the time that early work could hide in."""


def call_with_late_inputs(call: Callable[[], Any], inputs: list[Any]) -> Any:
    """The inputs become right only when the caller's stream gets there. Work that starts early goes wrong."""
    floats = [span(tensor).view(torch.uint8) for tensor in tensors_in(inputs) if tensor.is_floating_point()]
    for data in floats:
        data.bitwise_not_()
    torch.cuda.synchronize()
    _delay()
    for data in floats:
        data.bitwise_not_()
    return call()


def call_with_other_streams_late(call: Callable[[], Any]) -> Any:
    """The outputs must be final when the caller's stream reaches the end of the call."""
    caller = torch.cuda.current_stream()
    # Loading a kernel waits for the whole device, so the snapshot's is loaded first.
    _snapshots(torch.empty(2**18, device="cuda"))
    for stream in set(live(torch.cuda.Stream)) - {caller}:
        with torch.cuda.stream(stream):
            _delay(3)
    # Also holds back streams that were made out of sight and wait for this one.
    _delay()
    outputs = call()
    with torch.cuda.stream(caller):
        on_return = _snapshots(outputs)
        torch.cuda.synchronize()
        if not all(map(torch.equal, on_return, _snapshots(outputs))):
            raise stray_stream("were still being written after the caller's stream had finished")
    return outputs


def stray_stream(symptom: str) -> Rejection:
    return Rejection(
        "invalid",
        f"Its outputs {symptom}, so part of its work escapes the timer. Launch on the current stream, or "
        "make the streams wait for each other both before and after.",
    )


def _delay(times: int = 1) -> None:
    torch.cuda._sleep(times * _DELAY_CYCLES)


def _snapshots(outputs: Any) -> list[torch.Tensor]:
    """A spread of bytes, so that copying them takes less time than any real kernel."""
    data = [span(tensor).view(torch.uint8) for tensor in tensors_in(outputs)]
    return [part[:: part.numel() // 2**16 | 1].clone() for part in data]
