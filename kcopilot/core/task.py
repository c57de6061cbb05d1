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

    `op` is `input`, `state` (a parameter, buffer or tensor attribute), `constant`, `getitem`, or an
    overload such as `aten.add.Tensor`. In `args` and `kwargs` another node is `{"node": name}` and a
    dtype is `{"dtype": name}`; devices, layouts and memory formats are `{"other": text}`.
    """

    name: str
    op: str
    args: list[Any] = []
    """For `input`: `[position in forward]`. For `state`: `[dotted attribute path]`."""
    kwargs: dict[str, Any] = {}
    results: list[TensorSpec | None] = []
    """One item, or one for each element when the operator returns a tuple."""


class Graph(Record):
    nodes: list[Node]
    output: Any
    """What forward returns: `{"node": name}`, or a list of such for a tuple or list."""


class TaskSpec(Record):
    """The task at full size, as plain data."""

    inputs: list[TensorSpec | None]
    """None stands for an argument that is not a tensor."""
    outputs: list[TensorSpec]
    graph: Graph | None
    bytes_moved: int
    """Inputs, parameters and outputs, each once."""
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
