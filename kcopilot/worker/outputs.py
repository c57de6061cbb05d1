"""The structure of what forward returns, and which of its elements a spot check looks at."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import torch

SPOT_CHECK = 2**18


def canonical(output: Any) -> Any:
    """Tuples, lists and named tuples are one thing, and the order of a mapping's keys does not matter."""
    if isinstance(output, Mapping):
        return {str(key): canonical(output[key]) for key in sorted(output, key=str)}
    if dataclasses.is_dataclass(output):
        return canonical(vars(output))
    if isinstance(output, tuple | list):
        return [canonical(item) for item in output]
    return output


def signature(output: Any) -> str:
    """Such as `(float32[32, 512], int64[32])`, for a canonical output."""
    if isinstance(output, torch.Tensor):
        return f"{output.dtype}{list(output.shape)} on {output.device.type}".removeprefix("torch.")
    if isinstance(output, list):
        return f"({', '.join(map(signature, output))})"
    if isinstance(output, dict):
        return "{" + ", ".join(f"{key}: {signature(item)}" for key, item in output.items()) + "}"
    return repr(output) if isinstance(output, bool | int | str | None) else type(output).__name__


def spot_places(output: torch.Tensor, seed: int) -> torch.Tensor:
    """Flat indices: all of a small output; of a large one, both ends and a random spread."""
    count, device = output.numel(), output.device
    if count <= SPOT_CHECK:
        return torch.arange(count, device=device)
    places = torch.randint(
        count, (SPOT_CHECK,), device=device, generator=torch.Generator(device).manual_seed(seed)
    )
    ends = torch.arange(-1024, 1024, device=device)
    places[: ends.numel()] = ends % count
    return places
