"""Describes a tensor without its data, and writes source that makes one like it."""

import itertools
import math
from dataclasses import dataclass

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


def values_like(tensor: torch.Tensor, *, is_weight: bool) -> str:
    """Source for such values, with `{shape}`, `{last}` (the last size) and `{dtype}` left to fill."""
    if tensor.is_meta or not tensor.numel() or tensor.is_complex():
        return "torch.randn({shape}{dtype})" if tensor.is_floating_point() else "torch.zeros({shape}{dtype})"
    tensor = tensor.detach()
    if tensor.dim() > 1 and min(tensor.shape[-2:]) > 1 and tensor.shape[-1] == tensor.shape[-2]:
        corner = tensor[(0,) * (tensor.dim() - 2)].float()
        above = torch.ones_like(corner).triu(1)
        if torch.equal(corner, above):
            return "torch.ones({shape}{dtype}).triu(1)"
        if torch.equal(corner, 1 - above):
            return "torch.ones({shape}{dtype}).tril()"
        if torch.equal((corner <= _MASK_FILLER).float(), above) and not corner.tril().any():
            return f"torch.full({{shape}}, {_number(corner.min().item(), 17)}{{dtype}}).triu(1)"
    if tensor.dtype == torch.bool:
        return f"(torch.rand({{shape}}) < {tensor.float().mean().item():.3g})"
    if not tensor.is_floating_point():
        return _integers(tensor)
    sample = tensor.flatten()[:: tensor.numel() // _LARGEST_SAMPLE + 1].float()
    low, high = (bound.item() for bound in sample.aminmax())
    if low == high and (is_weight or not low):
        known = {0.0: "torch.zeros({shape}{dtype})", 1.0: "torch.ones({shape}{dtype})"}
        return known.get(low, f"torch.full({{shape}}, {_number(low, 7)}{{dtype}})")
    masked = sample <= _MASK_FILLER
    if masked.any() and not sample[~masked].any():
        where = f"torch.rand({{shape}}) < {masked.float().mean().item():.3g}"
        return f"torch.zeros({{shape}}{{dtype}}).masked_fill({where}, {_number(low, 17)})"
    return _spread(sample[sample.isfinite()], tensor.dtype)


def _integers(tensor: torch.Tensor) -> str:
    low, high = (int(bound.item()) for bound in tensor.aminmax())
    if tensor.dim() and high and (tensor == torch.arange(tensor.shape[-1], device=tensor.device)).all():
        return "torch.arange({last}{dtype}).expand({shape}).contiguous()"
    return f"torch.randint({low}, {high + 1}, {{shape}}{{dtype}})"


def _spread(sample: torch.Tensor, dtype: torch.dtype) -> str:
    if dtype.itemsize == 1:
        return f"torch.randn({{shape}}).to({dtype})"
    if not sample.numel():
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
