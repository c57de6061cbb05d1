"""The bytes that a memory-bound task must move, and how fast a card copies."""

import threading
from math import prod

from kcopilot.analysis.dataflow import Operator, operators
from kcopilot.analysis.graph_features import task_facts
from kcopilot.bench.pool import Card
from kcopilot.core.errors import KcopilotError, SiteLostError
from kcopilot.core.hardware import GIB, Gpu
from kcopilot.core.task import JudgeOptions, Task, TaskSpec, TensorSpec

_ELEMENT_BYTES = {"float64": 8, "int64": 8, "float16": 2, "bfloat16": 2, "int16": 2}
_COPY_TASK = """\
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.clone()


def get_inputs():
    return [torch.rand({elements})]


def get_init_inputs():
    return []
"""
_COPY_KERNEL = """\
import torch


class ModelNew(torch.nn.Module):
    def forward(self, x):
        return x * 1.0
"""


def bytes_to_move(spec: TaskSpec, gpu: Gpu) -> int | None:
    """Each tensor once, and a normalised one twice when its rows cannot stay on one processor.

    None for products and convolutions, whose limit is another, and for several workloads or passes.
    """
    if spec.flops or spec.graph is None or spec.workloads or spec.gradients:
        return None
    reduced = [op.tensors[0] for op in operators(spec.graph) if _is_reduction(op)]
    largest = max(reduced, key=_bytes, default=None)
    if largest is None or _bytes(largest) <= gpu.l2_bytes:
        return spec.bytes_moved
    row_bytes = float(task_facts(spec, gpu)["longest_row"]) * _element_bytes(largest)
    on_chip = 4 * gpu.registers_per_processor + gpu.shared_per_processor
    is_written_back = any(prod(output.shape) >= prod(largest.shape) for output in spec.outputs)
    if row_bytes <= on_chip or not is_written_back:
        return spec.bytes_moved
    return spec.bytes_moved + min(_bytes(largest), sum(_bytes(tensor) for tensor in spec.inputs if tensor))


class CopyRates:
    """Measured once for each card, by the stopwatch that times the candidates."""

    def __init__(self, known: dict[tuple[str, str], float]) -> None:
        """`known` is in GB/s, by site and GPU name."""
        self._rates: dict[tuple[str, str], float | None] = dict(known)
        self._locks: dict[Card, threading.Lock] = {}

    def of(self, card: Card, gpu: Gpu) -> float | None:
        """The caller must hold no room on the card."""
        key = (card.site.name, gpu.name)
        with self._locks.setdefault(card, threading.Lock()):
            if key not in self._rates:
                self._rates[key] = _measure_copy(card, gpu)
            return self._rates[key]


def _measure_copy(card: Card, gpu: Gpu) -> float | None:
    """The faster of the driver's copy and a pointwise kernel's, counting bytes read and written."""
    size = min(2 * GIB, gpu.memory_bytes // 16)
    task = Task(name="copy", source=_COPY_TASK.format(elements=size // 4))
    try:
        with card.evaluator(task, JudgeOptions()) as evaluator:
            timing = evaluator.remeasure(_COPY_KERNEL).timing
    except KcopilotError as error:
        if isinstance(error, SiteLostError) or card.halt.is_set():
            raise
        return None
    return 2 * size / min(timing.eager_ms, timing.candidate_ms) / 1e6 if timing else None


def _is_reduction(op: Operator) -> bool:
    # Batch norm in inference is pointwise.
    return op.live and op.kind == "reduction" and bool(op.tensors) and "no_training" not in op.name


def _element_bytes(tensor: TensorSpec) -> int:
    return 1 if tensor.dtype == "bool" or "8" in tensor.dtype else _ELEMENT_BYTES.get(tensor.dtype, 4)


def _bytes(tensor: TensorSpec) -> int:
    return prod(tensor.shape) * _element_bytes(tensor)
