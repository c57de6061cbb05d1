"""Describes a tensor without its data, and writes source that makes one like it."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import torch

from .capture_code import cannot

_MASK_FILLER = -1e4
_LARGEST_SAMPLE = 2**22


@dataclass(frozen=True)
class Layout:
    """How a tensor is cut from a dense one. Calls with one layout differ only in sizes."""

    dtype: torch.dtype
    order: tuple[int, ...]
    """The dimensions as they lie in memory, outermost first."""
    padded: tuple[int, ...]
    """Those that are a slice of a longer one."""
    expanded: tuple[int, ...]
    step: int
    """Of the innermost."""


def layout_of(tensor: torch.Tensor) -> tuple[Layout, list[int]]:
    """With its sizes: the shape, then the full length of each padded dimension."""
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.layout != torch.strided:
        raise cannot(f"it uses a tensor that is not plain and dense ({type(tensor).__name__})")
    shape, strides, dims = list(tensor.shape), tensor.stride(), range(tensor.dim())
    if tensor.is_contiguous():
        return Layout(tensor.dtype, tuple(dims), (), (), 1), shape
    expanded = tuple(d for d in dims if shape[d] > 1 and not strides[d])
    spread = sorted((d for d in dims if shape[d] > 1 and strides[d]), key=lambda d: -strides[d])
    lengths = {}
    for outer, inner in itertools.pairwise(spread):
        length, rest = divmod(strides[outer], strides[inner])
        if rest or length < shape[inner]:
            raise cannot(
                f"an input of shape {shape} has strides {strides}, which no slicing gives",
                "Call .contiguous() on it first.",
            )
        if length > shape[inner]:
            lengths[inner] = length
    moving = iter(spread)
    order = tuple(next(moving) if d in spread else d for d in dims)
    step = strides[spread[-1]] if spread else 1
    return Layout(tensor.dtype, order, tuple(lengths), expanded, step), shape + list(lengths.values())


def values_like(tensor: torch.Tensor, role: Literal["input", "parameter", "buffer"] = "input") -> str:
    """Source for such values, with `{shape}`, `{last}` (the last size) and `{dtype}` left to fill.

    A constant would hide a kernel that ignores the tensor. A parameter may stay one: the evaluator varies it.
    """
    if tensor.is_meta or not tensor.numel() or tensor.is_complex():
        return drawn_like(tensor)
    tensor = tensor.detach()
    if role == "parameter" and tensor.is_floating_point() and (tensor == tensor.flatten()[0]).all():
        value = tensor.flatten()[0].item()
        known = {0.0: "torch.zeros({shape}{dtype})", 1.0: "torch.ones({shape}{dtype})"}
        return known.get(value, f"torch.full({{shape}}, {_number(value, 7)}{{dtype}})")
    return _pattern(tensor) or drawn_like(tensor, may_be_mask=role == "input")


def _pattern(tensor: torch.Tensor) -> str | None:
    """A causal mask or a range of positions, if all of the tensor is one."""
    layout, _ = layout_of(tensor)
    if layout.step != 1 or list(layout.order) != sorted(layout.order):
        return None  # It would be built along other axes.
    if tensor.dim() > 1 and tensor.shape[-1] == tensor.shape[-2] > 1:
        above = torch.ones(tensor.shape[-2:], dtype=torch.bool, device=tensor.device).triu(1)
        filler = tensor[(0,) * (tensor.dim() - 1)][-1].item()
        if filler == 0 and (tensor == ~above).all():
            return "torch.ones({shape}{dtype}).tril()"
        if filler == 1 and (tensor == above).all():
            return "torch.ones({shape}{dtype}).triu(1)"
        if filler <= _MASK_FILLER and (tensor == torch.where(above, tensor.min(), 0)).all():
            return f"torch.full({{shape}}, {_number(filler, 17)}{{dtype}}).triu(1)"
    counts = (
        tensor.dim()
        and tensor.shape[-1] > 1
        and not (tensor.is_floating_point() or tensor.dtype == torch.bool)
    )
    if counts and (tensor == torch.arange(tensor.shape[-1], device=tensor.device)).all():
        return "torch.arange({last}{dtype}).expand({shape}).contiguous()"
    return None


def drawn_like(tensor: torch.Tensor, may_be_mask: bool = True) -> str:
    """As `values_like`, but random wherever that is safe."""
    if tensor.is_meta or not tensor.numel() or tensor.is_complex():
        is_whole = not (tensor.is_floating_point() or tensor.is_complex())
        return "torch.zeros({shape}{dtype})" if is_whole else "torch.randn({shape}{dtype})"
    tensor = tensor.detach()
    if tensor.dtype == torch.bool:
        return f"({_as_often_as(tensor)})"
    if not tensor.is_floating_point():
        return _integers(tensor, may_be_mask)
    sample = tensor.flatten()[:: tensor.numel() // _LARGEST_SAMPLE + 1].float()
    masked = sample <= _MASK_FILLER
    if masked.any() and not sample[~masked].any():
        filler = _number(sample.min().item(), 17)
        return f"torch.zeros({{shape}}{{dtype}}).masked_fill({_as_often_as(masked)}, {filler})"
    if may_be_mask and sample.numel() > 1 and sample.any() and ((sample == 0) | (sample == 1)).all():
        return f"(({_as_often_as(sample)}).to({tensor.dtype}))"
    return _spread(sample[sample.isfinite()], tensor.dtype)


def _as_often_as(chosen: torch.Tensor) -> str:
    """Never always or never: the batches that were seen may just have had no padding."""
    return f"torch.rand({{shape}}) < {min(max(chosen.float().mean().item(), 0.1), 0.9):.3g}"


def _integers(tensor: torch.Tensor, may_be_mask: bool) -> str:
    low, high = (int(bound.item()) for bound in tensor.aminmax())
    if (
        may_be_mask and low == high > 0 and tensor.numel() > 1
    ):  # A mask of ones, or lengths that happen to be full.
        low = min(1, high - 1)
    return (
        f"torch.randint({low}, {high + 1}, {{shape}}{{dtype}})"
        if low or high
        else "torch.zeros({shape}{dtype})"
    )


def _spread(sample: torch.Tensor, dtype: torch.dtype) -> str:
    if dtype.itemsize == 1:
        return f"torch.randn({{shape}}).to({dtype})"
    if not sample.any():
        return "torch.randn({shape}{dtype})"
    low, high, mean = sample.min().item(), sample.max().item(), sample.mean().item()
    # Values that were all positive stay so, for a logarithm or a root.
    if low >= 0:
        return f"(torch.rand({{shape}}{{dtype}}) * {high - low or high:.3g} + {low:.3g})"
    deviation = sample.std(correction=0).item() or abs(mean)
    scale = "" if 0.9 < deviation < 1.1 else f" * {deviation:.2g}"
    shift = f" {'-' if mean < 0 else '+'} {abs(mean):.2g}" if abs(mean) > deviation / 4 else ""
    return (
        f"(torch.randn({{shape}}{{dtype}}){scale}{shift})"
        if scale or shift
        else "torch.randn({shape}{dtype})"
    )


def _number(value: float, digits: int) -> str:
    return f"{value:.{digits}g}" if math.isfinite(value) else f'float("{value}")'


def tensor_source(values: str, layout: Layout, sizes: list[str], last_step: str = "") -> str:
    """`values` is from `values_like`, and `sizes` spells those of `layout_of`."""
    shape = sizes[: len(layout.order)]
    lengths = dict(zip(layout.padded, sizes[len(shape) :], strict=True))
    dense = ["1" if d in layout.expanded else lengths.get(d, shape[d]) for d in layout.order]
    dense += [str(layout.step)] * (layout.step != 1)
    plain = layout.dtype == torch.float32 and "full" not in values
    source = values.format(
        shape=f"({', '.join(dense)}{',' * (len(dense) == 1)})",
        last=dense[-1] if dense else "",
        dtype="" if plain else f", dtype={layout.dtype}",
    )
    views = "[..., 0]" * (layout.step != 1)
    if list(layout.order) != sorted(layout.order):
        views += f".permute({', '.join(str(layout.order.index(d)) for d in range(len(shape)))})"
    views += "".join(f".narrow({d}, 0, {shape[d]})" for d in layout.padded)
    views += f".expand({', '.join(shape)})" * bool(layout.expanded)
    views += last_step
    return source[1:-1] if source.startswith("(") and not views else source + views
