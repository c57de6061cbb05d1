"""A task: its source, how it is to be judged, and the worker's description of it."""

from typing import Any, Literal

from kcopilot.core.hardware import Gpu
from kcopilot.core.record import Record

Precision = Literal["as-written", "tf32", "bf16", "fp16"]
Language = Literal["triton", "cuda"]
TimeSource = Literal["measured", "estimated"]


class Task(Record):
    """A KernelBench-style file. Sessions store the text, so they outlive the file."""

    name: str
    source: str
    path: str | None = None


class JudgeOptions(Record):
    precision: Precision = "as-written"
    backward: bool = False
    target: str = "H100"
    """The GPU to compile and estimate for when none is present."""
    sizes: dict[str, Any] = {}
    """Overrides of the task's top-level names, from `--set`."""
    atol: float | None = None
    rtol: float | None = None
    timeout: float = 180.0


class Machine(Record):
    """Where candidates are judged. Times from different machines never mix."""

    source: TimeSource
    gpu: Gpu
    """The card that is present, or else the target."""
    torch: str
    triton: str | None

    @property
    def toolchain(self) -> str:
        """For example `torch 2.11, triton 3.6`. Patch releases share what was learned."""
        versions = {"torch": self.torch, "triton": self.triton}
        return ", ".join(
            f"{name} {'.'.join(version.split('.')[:2])}" for name, version in versions.items() if version
        )


class TensorSpec(Record):
    shape: list[int]
    dtype: str
    """Without the `torch.` prefix."""
    strides: list[int]


class Node(Record):
    """One step of the functional ATen graph.

    `op` is `input`, `state` (a parameter, buffer or tensor attribute), `output_gradient`, `constant`,
    `getitem`, or an overload such as `aten.add.Tensor`. In `args` and `kwargs` another node is
    `{"node": name}` and a dtype is `{"dtype": name}`; devices, layouts and memory formats are
    `{"other": text}`.
    """

    name: str
    op: str
    args: list[Any] = []
    """For `input`: its position in forward or its keyword, then any indices and keys that lead to it inside
    that argument. For `state`: `[dotted attribute path]`. For `output_gradient`: `[index in outputs]`."""
    kwargs: dict[str, Any] = {}
    results: list[TensorSpec | None] = []
    """One item, or one for each element when the operator returns a tuple."""


class Graph(Record):
    nodes: list[Node]
    output: Any
    """What forward returns: `{"node": name}`, a list for a tuple or list, or `{"dict": {key: item}}`."""


class Gradient(Record):
    """One result of the backward pass."""

    name: str
    """Of the argument or parameter, as messages give it: `x`, `rotary[0]` or `norm.weight`."""
    of: Literal["input", "state"]
    path: list[int | str]
    """The `args` of that tensor's node in a graph."""


class Workload(Record):
    """One of the sets of sizes at which the task is used."""

    name: str
    weight: float
    """As the task gives it. Only the ratios matter."""
    sizes: dict[str, Any]
    inputs: list[TensorSpec | None]
    keyword_inputs: dict[str, TensorSpec | None] = {}
    outputs: list[TensorSpec] = []
    bytes_moved: int = 0
    flops: int = 0
    checked_shapes: list[list[int]] | None = None


class TaskSpec(Record):
    """The task at full size, as plain data. Shapes and graphs are those of its heaviest workload."""

    inputs: list[TensorSpec | None]
    """None stands for an argument that is not a tensor."""
    keyword_inputs: dict[str, TensorSpec | None] = {}
    outputs: list[TensorSpec]
    """The tensors that forward returns, depth first, with a dict's in the order of its sorted keys."""
    graph: Graph | None
    workloads: list[Workload] = []
    """In the task's order. Empty unless it lists WORKLOADS."""
    gradients: list[Gradient] = []
    """Empty unless the backward pass is judged."""
    backward_graph: Graph | None = None
    """From inputs, state and output gradients, recomputing the forward. Its output lists `gradients`."""
    general_graph: Graph | None = None
    """An axis of size 1 hides how it is used. This is the graph at a workload with fewer, if there is one."""
    general_backward_graph: Graph | None = None
    bytes_moved: int
    """Inputs, parameters, outputs and gradients, each once. Like `flops`, a weighted mean over workloads."""
    flops: int
    """Of matrix products, convolutions and attention only."""
    arithmetic: str
    """The fastest arithmetic that those may use: `fp32`, `tf32`, `bf16` or `fp16`."""
    checked_shapes: list[list[int]] | None = None
    """The input shapes that the interpreter checks, when they differ from the full ones."""
    further_shapes: list[list[list[int]]] = []
    """Those of the taller and wider versions that get one trial each."""
    notes: list[str] = []
    """What the engineer should know: no graph and why, a degenerate reference, dropout."""

    @property
    def operators(self) -> list[str]:
        """Operator names in graph order without namespace or overload, such as `add` and `_softmax`."""
        nodes = self.graph.nodes if self.graph else []
        return [node.op.split(".")[1] for node in nodes if "." in node.op]
