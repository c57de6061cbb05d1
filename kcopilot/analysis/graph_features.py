"""Facts about a task: its size against the card, and the patterns in its graph that a rewrite can use."""

from collections import Counter
from math import ceil, prod
from typing import NamedTuple

from kcopilot.analysis.dataflow import SOFTMAXES, Operator, operators
from kcopilot.core.facts import Facts
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import TaskSpec

_TILE = 128
_CENTRED_NORMS = ("layer_norm", "group_norm", "batch_norm", "instance_norm")


class _Rows(NamedTuple):
    length: int
    number: int
    contiguous: bool


def task_facts(spec: TaskSpec, gpu: Gpu) -> Facts:
    facts: Facts = {
        "traced": spec.graph is not None,
        "arithmetic": spec.arithmetic,
        "half_precision": any(tensor.dtype in ("float16", "bfloat16") for tensor in spec.inputs if tensor),
        "megabytes": spec.bytes_moved / 1e6,
        "fits_l2": spec.bytes_moved <= gpu.l2_bytes,
        "backend": gpu.backend,
    }
    if gpu.backend == "cuda" and gpu.arch.isdecimal():
        facts["sm"] = int(gpu.arch)
    if (tflops := gpu.tflops.get(spec.arithmetic)) and gpu.bandwidth_gbs:
        facts["compute_heavy"] = spec.flops / (tflops * 1e12) > spec.bytes_moved / (gpu.bandwidth_gbs * 1e9)
    if spec.graph is None:
        return facts
    everything = operators(spec.graph)
    live = [op for op in everything if op.live]
    # Scalars are left out: batch norm counts its batches in one.
    weight_only = [
        op for op in everything if op.sources and op.weighted and not op.live and op.result_size() > 1
    ]
    facts["weight_only_ops"] = len(weight_only)
    facts |= _census(live)
    if spec.backward_graph:
        # The gradient of a broadcast weight is a sum, even where the forward pass has none.
        sums = sum(op.kind == "reduction" for op in operators(spec.backward_graph))
        facts["reductions"] = max(int(facts["reductions"]), sums)
    return facts | _patterns(live) | _row_facts(live, gpu) | _gemm_facts(live, gpu)


def _census(live: list[Operator]) -> Facts:
    kinds = Counter(op.kind for op in live)
    names = {op.name for op in live}
    if kinds["pool"] or any(op.is_product for op in live):
        structure = "reuse"
    elif kinds["reduction"] or kinds["scan"]:
        structure = "reduction"
    else:
        structure = "irregular" if kinds["gather"] else "streaming"
    return {
        "structure": structure,
        "pointwise_ops": kinds["pointwise"],
        "reductions": kinds["reduction"],
        "matmuls": kinds["matmul"] + 2 * kinds["attention"],
        "convolutions": kinds["convolution"],
        "dense_convolutions": sum(op.kind == "convolution" and not _is_depthwise(op) for op in live),
        "has_softmax": kinds["attention"] > 0 or any(_is_softmax(op) for op in live),
        "has_variance": any(name.startswith(("var", "std")) or _is_centred_norm(name) for name in names),
        "has_pooling": kinds["pool"] > 0,
        "has_depthwise": any(_is_depthwise(op) for op in live),
        "has_scan": kinds["scan"] > 0,
        "has_gather": kinds["gather"] > 0,
        "has_concat": "cat" in names,
        "constant_mask": any(_applies_constant_mask(op) for op in live),
        "has_transpose": any(op.permuted and not op.is_product for op in live),
    }


def _patterns(live: list[Operator]) -> Facts:
    products = [op for op in live if op.is_product]
    layers = [op for op in products if len(op.live_sources) == 1]
    return {
        "has_attention": any(op.kind == "attention" or _feeds_attention(op) for op in products),
        "has_epilogue": any(not user.is_product for op in products for user in op.users),
        "affine_epilogue": any(op.users and all(map(_is_affine, op.users)) for op in layers),
        "summed_product": any(_is_only_summed(op) for op in products),
        "sibling_products": len({op.live_sources[0] for op in layers}) < len(layers),
        "pooled_pointwise": any(
            _takes_extremum(op) and source.kind == "pointwise" and len(source.users) == 1
            for op in live
            for source in op.sources
        ),
    }


def _is_centred_norm(name: str) -> bool:
    return any(norm in name for norm in _CENTRED_NORMS)


def _is_depthwise(op: Operator) -> bool:
    return (
        op.kind == "convolution" and 1 < op.node.args[-1] == op.tensors[0].shape[1] == op.tensors[1].shape[0]
    )


def _is_softmax(op: Operator) -> bool:
    """Whole, or written out: an exponential that is summed."""
    return op.name in SOFTMAXES or (op.name == "exp" and any(user.name == "sum" for user in op.users))


def _is_affine(op: Operator) -> bool:
    """It scales or shifts one activation by values that no input changes."""
    if len(op.live_sources) != 1:
        return False
    divides_activation = op.name == "div" and op.sources[0].live
    return divides_activation or op.name in ("add", "sub", "mul", "neg") or op.name.endswith("no_training")


def _takes_extremum(op: Operator) -> bool:
    return op.name in ("amax", "amin", "max", "min") or "max_pool" in op.name


def _is_only_summed(product: Operator) -> bool:
    ends = [op for op in product.downstream(_is_affine) if not _is_affine(op)]
    return bool(ends) and all(op.name in ("sum", "mean") or "avg_pool" in op.name for op in ends)


def _feeds_attention(product: Operator) -> bool:
    def is_pointwise(op: Operator) -> bool:
        return op.kind == "pointwise"

    softmaxes = [op for op in product.downstream(is_pointwise) if op.name in SOFTMAXES]
    uses = [user for softmax in softmaxes for user in softmax.downstream(is_pointwise)]
    return any(user.kind == "matmul" and len(user.live_sources) == 2 for user in uses)


def _applies_constant_mask(op: Operator) -> bool:
    """`tril` and `triu`, whole or decomposed, and `masked_fill` with a mask that no input changes."""
    return op.name in ("tril", "triu") or (op.name == "where" and not op.sources[0].live)


def _row_facts(live: list[Operator], gpu: Gpu) -> Facts:
    rows = [_rows(op) for op in live if op.kind in ("reduction", "scan") and op.tensors]
    if not rows:
        return {}
    return {
        "shortest_row": min(rows).length,
        "longest_row": max(rows).length,
        "rows_per_sm": max(rows).number / gpu.processors,
        "strided_reduction": not all(row.contiguous for row in rows),
    }


def _rows(op: Operator) -> _Rows:
    tensor = op.tensors[0]
    size, rank = prod(tensor.shape), len(tensor.shape)
    if _is_centred_norm(op.name) or "rms_norm" in op.name:
        # A norm returns one statistic for each row, except batch norm in inference.
        number = max(1, tensor.shape[1] if "batch_norm" in op.name else op.result_size(1))
        return _Rows(size // number, number, contiguous=rank > 2 or "batch_norm" not in op.name)
    position = 2 if op.name == "linalg_vector_norm" else 1
    given = op.node.args[position] if len(op.node.args) > position else op.node.kwargs.get("dim")
    listed = given if isinstance(given, list) else [given]
    axes = [axis % rank for axis in listed if type(axis) is int and rank] or list(range(rank))
    length = prod(tensor.shape[axis] for axis in axes)
    contiguous = length <= 1 or any(tensor.strides[axis] == 1 for axis in axes)
    return _Rows(length, size // max(1, length), contiguous)


def _gemm_facts(live: list[Operator], gpu: Gpu) -> Facts:
    shapes = []
    for op in live:
        if op.kind == "matmul" and len(op.tensors) >= 2:
            left, right = (tensor.shape for tensor in op.tensors[-2:])
            *batch, m, k = left if len(left) > 1 else [1, *left]
            shapes.append((prod(batch), m, right[-1] if len(right) > 1 else 1, k))
    if not shapes:
        return {}
    batches, m, n, k = max(shapes, key=prod)
    tiles = batches * ceil(m / _TILE) * ceil(n / _TILE)
    return {"gemm_min_side": min(m, n), "gemm_k": k, "gemm_tiles_per_sm": tiles / gpu.processors}
