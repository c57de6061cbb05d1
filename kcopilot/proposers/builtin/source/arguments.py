"""How the task calls forward, and which graph stands for all of its workloads."""

from dataclasses import dataclass
from typing import Any

from kcopilot.core.task import Node, TaskSpec, TensorSpec, Workload
from kcopilot.proposers.builtin.source.joint import joined
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.unsupported import Unsupported


@dataclass(frozen=True)
class Argument:
    """A tensor that forward is given."""

    parameter: str
    code: str
    """The parameter, and any indices and keys that lead into it."""
    spec: TensorSpec
    largest: list[int]
    """For each axis, its greatest size in any workload."""


class Arguments:
    def __init__(self, spec: TaskSpec, reference: Reference) -> None:
        graph = spec.general_graph or spec.graph
        assert graph is not None
        if spec.gradients:
            graph = joined(graph, spec.general_backward_graph if spec.general_graph else spec.backward_graph)
        self.graph = graph
        leaves = {(node.op, *node.args): node.name for node in graph.nodes if node.op in ("input", "state")}
        self.trained = [leaves.get((gradient.of, *gradient.path)) for gradient in spec.gradients]
        """The node of the tensor that each gradient is for."""
        self.given = [*reference.parameters[: len(spec.inputs)], *spec.keyword_inputs]
        nodes = [node for node in graph.nodes if node.op == "input"]
        self.tensors = {node.name: _argument(node, spec.workloads, reference) for node in nodes}
        """By the name of the node."""
        traced = [
            workload
            for workload in sorted(spec.workloads, key=lambda workload: -workload.weight)
            if all(_in(workload, node) in (None, node.results[0]) for node in nodes)
        ]
        self.sizes: dict[str, Any] = traced[0].sizes if traced else {}
        """The top-level names that were overridden for the trace."""


def _in(workload: Workload, node: Node) -> TensorSpec | None:
    place = node.args[0]
    return workload.inputs[place] if isinstance(place, int) else workload.keyword_inputs.get(place)


def _argument(node: Node, workloads: list[Workload], reference: Reference) -> Argument:
    place, *keys = node.args
    parameter, spec = reference.parameters[place] if isinstance(place, int) else place, node.results[0]
    assert spec is not None
    shapes = [spec.shape, *(other.shape for workload in workloads if (other := _in(workload, node)))]
    if len(set(map(len, shapes))) > 1:
        raise Unsupported(f"`{parameter}` has more axes in one workload than in another")
    largest = [max(sizes) for sizes in zip(*shapes, strict=True)]
    if any(traced == 1 < most for traced, most in zip(spec.shape, largest, strict=True)):
        raise Unsupported(f"an axis of `{parameter}` has size one in the traced workload, but not in all")
    return Argument(parameter, parameter + "".join(f"[{key!r}]" for key in keys), spec, largest)
