"""A task's ATen graph as operators of a few kinds, linked past the views between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Any, Literal

from kcopilot.core.task import Graph, Node, TensorSpec

Kind = Literal[
    "input", "state", "constant", "view", "matmul", "convolution", "attention",
    "reduction", "scan", "pool", "gather", "copy", "pointwise", "other",
]  # fmt: skip

SOFTMAXES = {"_softmax", "_log_softmax", "_safe_softmax", "logsumexp"}
PERMUTATIONS = {"permute", "transpose", "t"}
_KINDS: dict[Kind, set[str]] = {
    "input": {"input"},
    "state": {"state"},
    "constant": {"constant", "scalar_tensor", "arange", "full", "full_like", "empty", "zeros", "ones"},
    "view": PERMUTATIONS | {
        "getitem", "view", "_unsafe_view", "reshape", "expand", "squeeze", "unsqueeze", "slice", "select",
        "split", "split_with_sizes", "alias", "detach", "as_strided", "diagonal", "clone", "lift_fresh_copy",
    },
    "matmul": {"mm", "addmm", "bmm", "baddbmm", "mv", "dot"},
    "convolution": {"convolution"},
    "reduction": SOFTMAXES | {
        "sum", "mean", "prod", "amax", "amin", "max", "min", "argmax", "argmin", "any", "all",
        "var", "var_mean", "std",
    },
    "scan": {"cumsum", "cumprod", "cummax", "cummin", "logcumsumexp"},
    "gather": {
        "gather", "index", "index_select", "embedding", "scatter", "scatter_add", "scatter_reduce",
        "index_put", "index_add", "sort", "topk",
    },
    "copy": {"cat", "flip", "repeat", "constant_pad_nd", "slice_scatter", "select_scatter"},
}  # fmt: skip
_FAMILIES: dict[str, Kind] = {"attention": "attention", "pool": "pool", "norm": "reduction"}


@dataclass(eq=False)
class Operator:
    name: str
    """Without namespace or overload."""
    kind: Kind
    node: Node
    tensors: list[TensorSpec]
    """Its tensor arguments, as it sees them."""
    sources: list["Operator"]
    """What computed them, looking through views."""
    permuted: bool
    """An activation reaches it through a permutation."""
    users: list["Operator"] = field(default_factory=list)
    live: bool = field(init=False)
    """It depends on an input."""
    weighted: bool = field(init=False)
    """It depends on a parameter or buffer."""

    def __post_init__(self) -> None:
        self.live = self.kind == "input" or any(source.live for source in self.sources)
        self.weighted = self.kind == "state" or any(source.weighted for source in self.sources)

    @property
    def is_product(self) -> bool:
        return self.kind in ("matmul", "convolution", "attention")

    @property
    def live_sources(self) -> list["Operator"]:
        return [source for source in self.sources if source.live]

    def result_size(self, index: int = 0) -> int:
        results = self.node.results
        return prod(result.shape) if index < len(results) and (result := results[index]) else 1

    def downstream(self, through: Callable[["Operator"], bool]) -> list["Operator"]:
        """Its users, and the users of those that `through` accepts, and so on."""
        reached = dict.fromkeys(self.users)
        pending = list(reached)
        while pending:
            if through(current := pending.pop()):
                pending.extend(user for user in current.users if user not in reached)
                reached.update(dict.fromkeys(current.users))
        return list(reached)


def operators(graph: Graph) -> list[Operator]:
    """Everything but the views, in graph order."""
    nodes = {node.name: node for node in graph.nodes}
    origin: dict[str, Operator] = {}
    permuted: set[str] = set()
    for node in graph.nodes:
        name = node.op.split(".")[1] if "." in node.op else node.op
        read = [other for other in _references([node.args, node.kwargs]) if other in origin]
        tensors = [result for other in read for result in nodes[other].results[:1] if result]
        kind = _kind(name, node, tensors)
        reads_permuted = not permuted.isdisjoint(read)
        if kind == "view" and read:
            origin[node.name] = origin[read[0]]
            if reads_permuted or (name in PERMUTATIONS and origin[node.name].live):
                permuted.add(node.name)
            continue
        sources = [] if kind == "constant" else [origin[other] for other in read]
        origin[node.name] = Operator(name, kind, node, tensors, sources, reads_permuted)
        for source in sources:
            source.users.append(origin[node.name])
    return list(dict.fromkeys(origin.values()))


def _kind(name: str, node: Node, tensors: list[TensorSpec]) -> Kind:
    for kind, names in _KINDS.items():
        if name in names:
            return kind
    for family, kind in _FAMILIES.items():
        if family in name:
            return kind
    result = node.results[0] if node.results else None
    return "pointwise" if result and all(_broadcasts(tensor, result) for tensor in tensors) else "other"


def _broadcasts(tensor: TensorSpec, result: TensorSpec) -> bool:
    sizes = zip(reversed(tensor.shape), reversed(result.shape), strict=False)
    return len(tensor.shape) <= len(result.shape) and all(size in (1, full) for size, full in sizes)


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "node" in value:
        yield value["node"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _references(item)
