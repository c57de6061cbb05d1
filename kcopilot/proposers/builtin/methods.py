"""The steps that change what is computed, or by whom, where `moves` only retunes a kernel."""

from collections.abc import Iterator
from typing import Any

from kcopilot.proposers.builtin.lowering.builder import Choices
from kcopilot.proposers.builtin.recipe import Method

# The field of a method, its new value, the skill and the idea; the most promising first.
_CHANGES: list[tuple[str, Any, str, str]] = [
    ("sum_first", True, "sum-before-product", "Sum an operand, where the task sums the whole product"),
    ("own_matmuls", True, "split-precision", "Multiply on the tensor cores, with each float32 split in two"),
    ("convolutions", "own", "implicit-gemm-conv", "Convolve on the tensor cores, fused with what follows"),
    ("narrowed", True, "scaled-float16", "Scale the operands into float16, which has TF32's digits"),
    ("one_pass_variance", True, "one-pass-variance", "Take the mean and the variance in one sweep"),
    ("spread_windows", True, "coalesce-access", "Give each thread a column of a window, not all of it"),
    ("own_vectors", True, "skinny-product", "Treat the product with a vector as a reduction"),
    ("prepared", True, "precompute-from-weights", "Do what depends only on weights once, in prepare()"),
    ("convolutions", "channels_last", "channels-last", "Give cuDNN its operands with the channels last"),
    # A softmax, say, can magnify TF32's error past the tolerance, where cuDNN happens not to use it.
    (
        "convolutions",
        "own_split",
        "implicit-gemm-conv",
        "Convolve with split operands, as exactly as float32",
    ),
    ("replayed", True, "cuda-graphs", "Record the launches once, and replay them with one call"),
]


def other_methods(choices: Choices, is_split: bool) -> Iterator[tuple[str, str, str, Method]]:
    """A skill, the way, the idea and the method, for each change that matters. `is_split` is for float32."""
    method = choices.method
    for field, value, skill, idea in _CHANGES:
        if (field, value) in choices.open and getattr(method, field) != value:
            if (value, method.convolutions) == ("own_split", "own"):
                continue
            if field == "own_matmuls" and not is_split:
                skill, idea = "tensor-core-dot", "Multiply in a kernel of our own, fused with what follows"
            way = field if value is True else value
            yield skill, way.replace("_", "-"), idea, method.model_copy(update={field: value})
    if method.own_matmuls or method.convolutions.startswith("own"):
        back = {"own_matmuls": False, "convolutions": "library", "narrowed": False}
        idea = "Hand the products back to the library"
        yield "library-product", "library", idea, method.model_copy(update=back)
