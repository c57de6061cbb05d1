"""Gives a candidate the reference's weights and its train or eval modes."""

import torch
from torch import nn

from .graph import dtype_name, module_state
from .protocol import Json
from .provenance import fingerprint
from .tasks import DROPS_OUT, WEIGHT_SEED


def randomise_constants(model: nn.Module) -> dict[str, float]:
    """Ones and zeros hide a kernel that ignores them. Returns each changed tensor's former value."""
    generator = torch.Generator().manual_seed(WEIGHT_SEED)
    saved = model.state_dict()
    buffers = [(name, value) for name, value in model.named_buffers() if name in saved]
    former = {}
    for name, tensor in [*model.named_parameters(), *buffers]:
        value = _constant_value(tensor)
        if value is not None:
            noise = torch.rand(tensor.shape, generator=generator) - 0.5
            tensor.detach().copy_(value * (1 + noise) if value else noise / 2)
            former[name] = value
    return former


def manifest(model: nn.Module, former: dict[str, float]) -> Json:
    tensors = {
        name: {
            "shape": list(tensor.shape),
            "dtype": dtype_name(tensor.dtype),
            "was": former.get(name),
            "fingerprint": fingerprint(tensor.detach().contiguous()),
        }
        for name, tensor in module_state(model).items()
    }
    return {"tensors": tensors, "training": {name: module.training for name, module in model.named_modules()}}


def copy_modes(model: nn.Module, training: dict[str, bool]) -> None:
    for name, module in model.named_modules():
        module.training = training.get(name, training[""] and not isinstance(module, DROPS_OUT))


def match(model: nn.Module, reference: dict[str, Json]) -> dict[str, torch.Tensor]:
    """The candidate's counterpart of each reference tensor. Those without one rely on the shared seed."""
    spare = module_state(model)
    matched = {
        name: spare.pop(name)
        for name, entry in reference.items()
        if name in spare and list(spare[name].shape) == entry["shape"]
    }
    # The seed cannot carry randomised values, so a renamed constant is found by its size and former value.
    for name, entry in reference.items():
        if name not in matched and entry["was"] is not None:
            size = torch.Size(entry["shape"]).numel()
            alike = [
                key for key, t in spare.items() if t.numel() == size and _constant_value(t) == entry["was"]
            ]
            alike.sort(key=lambda key: key.rpartition(".")[2] != name.rpartition(".")[2])
            if alike:
                matched[name] = spare.pop(alike[0])
    return matched


def _constant_value(tensor: torch.Tensor) -> float | None:
    if not tensor.is_floating_point() or not tensor.numel():
        return None
    low, high = tensor.detach().aminmax()
    return float(low) if low == high else None
