"""Describes a task at full size without allocating it."""

import contextlib
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from .costs import CostCounter, distinct_bytes
from .graph import module_state, tensor_spec, trace
from .outputs import canonical
from .protocol import Json, TaskError
from .tasks import Task, TaskSource, blaming_the_task, tensors_in

TRACE_SECONDS = 15.0
META, CPU = torch.device("meta"), torch.device("cpu")


class _TooSlow(BaseException):
    """Not an Exception, so that no handler inside torch swallows it."""


@dataclass
class Outline:
    """One forward pass over tensors that hold no data."""

    task: Task
    model: nn.Module
    inputs: list[Any]
    outputs: list[torch.Tensor]
    costs: CostCounter

    @property
    def flops(self) -> int:
        return sum(call["flops"] for call in self.costs.calls)

    @property
    def weights(self) -> list[torch.Tensor]:
        return list(module_state(self.model).values())

    @property
    def bytes_moved(self) -> int:
        return sum(map(distinct_bytes, tensors_in(self.inputs) + self.weights + self.outputs))

    @property
    def largest_tensor(self) -> int:
        return max([self.costs.largest_tensor, *(tensor.numel() for tensor in tensors_in(self.inputs))])

    @property
    def arithmetic(self) -> str:
        used = {call["arithmetic"] for call in self.costs.calls if call["flops"]}
        if any(isinstance(module, nn.RNNBase) for module in self.model.modules()):
            used.add("tf32" if torch.backends.cudnn.allow_tf32 else "fp32")
        return next((name for name in ("bf16", "fp16", "tf32") if name in used), "fp32")


def outline(source: TaskSource) -> Outline:
    try:
        return _outline(Task(source, META))
    except TaskError as error:
        if not needs_values(error.__cause__):
            raise
    return _outline_on_cpu(source)


def needs_values(error: BaseException | None) -> bool:
    """Whether the code failed only because meta tensors hold no data."""
    return isinstance(error, NotImplementedError) or "meta" in str(error).lower()


def describe(sketch: Outline) -> Json:
    """The fields of `core.task.TaskSpec`."""
    graph, notes = None, []
    try:
        with _time_limit(TRACE_SECONDS):
            graph = _trace(sketch)
    except _TooSlow:
        notes.append(f"No graph: tracing took over {TRACE_SECONDS:g} s.")
    except Exception as error:
        notes.append(f"No graph: {str(error).strip().partition(chr(10))[0][:200]}")
    if any(
        isinstance(module, nn.modules.dropout._DropoutNd) and module.p for module in sketch.model.modules()
    ):
        notes.append("Dropout is switched off in the reference and in candidates.")
    return {
        "inputs": [tensor_spec(value) for value in sketch.inputs],
        "outputs": [tensor_spec(value) for value in sketch.outputs],
        "graph": graph,
        "bytes_moved": sketch.bytes_moved,
        "flops": sketch.flops,
        "arithmetic": sketch.arithmetic,
        "notes": notes,
    }


def _trace(sketch: Outline) -> Json:
    if any(isinstance(module, nn.RNNBase) for module in sketch.model.modules()):
        raise ValueError("recurrent layers would unroll into one node for each time step.")
    if sketch.task.device != META:
        raise ValueError("the task reads the values of its tensors in Python.")
    with sketch.task.placing():
        return trace(sketch.model, sketch.inputs)


def _outline(task: Task, model: nn.Module | None = None) -> Outline:
    model = task.reference() if model is None else model
    inputs, costs = task.inputs(0), CostCounter()
    with blaming_the_task("Model.forward ran"), task.placing(), quick_recurrence(), costs:
        outputs = tensors_in(canonical(model(*inputs)))
    if not outputs:
        raise TaskError(
            "Model.forward returns no tensor.", "Return a tensor, or a tuple, list or dict of them."
        )
    return Outline(task, model, inputs, outputs, costs)


def _outline_on_cpu(source: TaskSource) -> Outline:
    """Constructors that compute with values need real weights; some forward passes need real inputs too."""
    on_cpu = Task(source, CPU)
    try:
        return _outline(Task(source, META), on_cpu.reference().to(META))
    except TaskError as error:
        if not needs_values(error.__cause__):
            raise
    return _outline(on_cpu)


@contextlib.contextmanager
def quick_recurrence() -> Iterator[None]:
    """On meta tensors a recurrent layer runs each time step in Python. One step gives the same shapes."""

    class OneStep(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            recurrent = func in (torch.lstm, torch.gru, torch.rnn_tanh, torch.rnn_relu)
            if not (recurrent and args[0].is_meta and args[0].dim() == 3):
                return func(*args, **(kwargs or {}))
            time_axis = int(args[-1])  # The last argument is batch_first.
            step, *states = func(args[0].narrow(time_axis, 0, 1), *args[1:])
            return (step.new_empty(*args[0].shape[:2], step.shape[2]), *states)

    with OneStep():
        yield


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _TooSlow

    # Processor time, so that a busy machine gives the same graph as an idle one.
    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
