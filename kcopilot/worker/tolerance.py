"""How far a candidate may be from the reference. docs/evaluation.md gives the formula and its reasons."""

from dataclasses import dataclass

import torch

LOOSEST = 0.1
SAMPLE = 2**20
_PIECE = 2**24
FLOORS = {"fp64": 1e-11, "fp32": 2e-5, "tf32": 3e-3, "fp16": 2e-3, "bf16": 1.6e-2, "fp8": LOOSEST}
# fp32 is thousands of times finer than the next precision, so summation order gets more room there.
FULL_PRECISION_MARGIN, REDUCED_PRECISION_MARGIN = 16, 4

_NAMES = {
    torch.float64: "fp64",
    torch.complex128: "fp64",
    torch.float32: "fp32",
    torch.complex64: "fp32",
    torch.float16: "fp16",
    torch.bfloat16: "bf16",
}


@dataclass(frozen=True)
class Tolerance:
    """An element passes when |actual - expected| <= atol + rtol * |expected|."""

    atol: float = 0.0
    rtol: float = 0.0
    doubt: float = 1.0
    """How many times larger it would be without its ceiling, given the reference's own rounding."""


def is_exact(dtype: torch.dtype) -> bool:
    return not (dtype.is_floating_point or dtype.is_complex)


def relative_tolerance(dtype: torch.dtype, reference_error: float, tf32: bool, reduced: bool) -> float:
    floor = max(FLOORS[_NAMES.get(dtype, "fp8")], FLOORS["tf32"] if tf32 else 0.0)
    margin = REDUCED_PRECISION_MARGIN if tf32 or reduced else FULL_PRECISION_MARGIN
    return max(floor, margin * reference_error)


def widened(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def sample_of(output: torch.Tensor) -> torch.Tensor:
    flat = output.reshape(-1)
    if flat.numel() > SAMPLE:
        generator = torch.Generator(flat.device).manual_seed(0)
        flat = flat[torch.randint(flat.numel(), (SAMPLE,), device=flat.device, generator=generator)]
    return widened(flat)


def output_scale(values: torch.Tensor) -> float:
    """The root mean square, without infinities and mask fillers such as -1e9, which would swamp it."""
    magnitudes = values[values.isfinite()].abs()
    if magnitudes.numel() and (top := magnitudes.max()) >= 1e4:
        others = magnitudes[magnitudes < top]
        if 0 < others.numel() < magnitudes.numel() - 1 and others.max() < top / 100:
            magnitudes = others
    return float(magnitudes.square().mean().sqrt()) if magnitudes.numel() else 0.0


def largest_error(output: torch.Tensor, exact: torch.Tensor, scale: float) -> float:
    """In units of scale + |exact|, the same units as the tolerance."""
    if is_exact(output.dtype) or not output.numel():
        return 0.0
    largest = 0.0
    for got, wanted in zip(output.reshape(-1).split(_PIECE), exact.reshape(-1).split(_PIECE), strict=True):
        wanted = widened(wanted)
        errors = (widened(got) - wanted).abs() / (wanted.abs() + scale)
        largest = max(largest, float(errors.nan_to_num(0.0, 0.0, 0.0).max()))
    return largest
