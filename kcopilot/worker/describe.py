"""Describes a task at full size without allocating it."""

import contextlib
import dataclasses
import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from .costs import CostCounter, distinct_bytes
from .graph import module_state, tensor_spec, trace
from .outputs import canonical
from .passes import plan_backward, run_pass, trace_backward
from .protocol import Json, TaskError
from .source import TaskSource
from .tasks import Task, blaming_the_task, tensors_in

TRACE_SECONDS = 15.0
META, CPU = torch.device("meta"), torch.device("cpu")


class _TooSlow(BaseException):
    """Not an Exception, so that no handler inside torch swallows it."""


@dataclass
class Outline:
    """One call over tensors that hold no data. Inputs and outputs are as `passes.run_pass` has them."""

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
    def shapes(self) -> list[list[int]]:
        """Of the tensors among forward's arguments."""
        return [list(tensor.shape) for tensor in tensors_in(self.task.arguments(self.inputs))]

    @property
    def gradients(self) -> list[Json]:
        return self.task.spec.plan["gradients"] if self.task.spec.plan else []

    @property
    def first_gradient(self) -> int:
        """Where in `outputs` those of forward end."""
        return len(self.outputs) - len(self.gradients)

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

    def summary(self) -> Json:
        args, kwargs = self.task.arguments(self.inputs)
        return {
            "inputs": [tensor_spec(value) for value in args],
            "keyword_inputs": {name: tensor_spec(value) for name, value in kwargs.items()},
            "outputs": [tensor_spec(value) for value in self.outputs[: self.first_gradient]],
            "bytes_moved": self.bytes_moved,
            "flops": self.flops,
        }


def outline(source: TaskSource) -> Outline:
    source = dataclasses.replace(source, plan=None)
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
    task, model, inputs = sketch.task, sketch.model, sketch.inputs
    notes: list[str] = []
    graph = _traced(sketch, lambda: trace(model, *task.arguments(inputs)), "graph", notes)
    backward_graph = None
    if graph and sketch.gradients:
        backward_graph = _traced(sketch, lambda: trace_backward(task, model, inputs), "backward graph", notes)
    if any(
        isinstance(module, nn.modules.dropout._DropoutNd) and module.p for module in sketch.model.modules()
    ):
        notes.append("Dropout is switched off in the reference and in candidates.")
    return sketch.summary() | {
        "graph": graph,
        "gradients": [{key: entry[key] for key in ("name", "of", "path")} for entry in sketch.gradients],
        "backward_graph": backward_graph,
        "arithmetic": sketch.arithmetic,
        "notes": notes,
    }


def _traced(sketch: Outline, tracer: Callable[[], Json], what: str, notes: list[str]) -> Json | None:
    if any(isinstance(module, nn.RNNBase) for module in sketch.model.modules()):
        why = "recurrent layers would unroll into one node for each time step."
    elif sketch.task.device != META:
        why = "the task reads the values of its tensors in Python."
    else:
        try:
            with _time_limit(TRACE_SECONDS), sketch.task.placing():
                return tracer()
        except _TooSlow:
            why = f"tracing took over {TRACE_SECONDS:g} s."
        except Exception as error:
            why = str(error).strip().partition("\n")[0][:200]
    notes.append(f"No {what}: {why}")
    return None


def _outline(task: Task, model: nn.Module | None = None) -> Outline:
    model = task.reference() if model is None else model
    if task.spec.backward:
        with blaming_the_task("Model.forward ran and was differentiated"), task.placing():
            task.spec = dataclasses.replace(task.spec, plan=plan_backward(task, model))
    inputs, costs = task.inputs(0), CostCounter()
    with blaming_the_task("Model.forward ran"), task.placing(), quick_recurrence(), costs:
        outputs = tensors_in(canonical(run_pass(task, model, inputs)))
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
