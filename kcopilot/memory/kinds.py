"""What kind of task this is, in a few words. What paid on one task says most about tasks of its kind.

A state cannot tell: before the first kernel every task is in the same one.
"""

from functools import lru_cache
from math import prod

from kcopilot.core.memory import Situation
from kcopilot.core.task import TaskSpec

_FAMILIES = {
    "has_attention": "attention",
    "convolutions": "convolution",
    "matmuls": "matmul",
    "has_scan": "scan",
    "has_pooling": "pool",
    "reductions": "reduction",
}
_TRAITS = {
    "compute_heavy": "heavy",
    "has_epilogue": "epilogue",
    "reductions": "reduces",
    "strided_reduction": "strided",
    "has_depthwise": "depthwise",
    "half_precision": "half",
    "fits_l2": "small",
}
_TRANSPOSED, _FEW_CHANNELS = 6, 16
_OTHER_FAMILY, _EACH_DIFFERENCE = 0.05, 0.6


def kind_of(situation: Situation) -> str:
    """The family, then the traits: `convolution 3d epilogue heavy tf32`. Never a name or an exact size."""
    facts, spec = situation.diagnosis.facts, situation.spec
    family = next((word for fact, word in _FAMILIES.items() if facts.get(fact)), "pointwise")
    traits = {word for fact, word in _TRAITS.items() if facts.get(fact)} | _convolution_traits(spec)
    if spec.flops:
        traits.add(spec.arithmetic)
    return " ".join([family, *sorted(traits)])


@lru_cache(maxsize=4096)
def likeness(one: str, other: str) -> float:
    """1 for the same kind."""
    (family, *traits), (other_family, *other_traits) = one.split(" "), other.split(" ")
    if family != other_family:
        return _OTHER_FAMILY
    return max(_EACH_DIFFERENCE ** len(set(traits) ^ set(other_traits)), _OTHER_FAMILY)


def _convolution_traits(spec: TaskSpec) -> set[str]:
    """Of the one with the largest result. They decide which of its methods the library has to offer."""
    nodes = {node.name: node for node in spec.graph.nodes} if spec.graph else {}
    found = [
        (node, result.shape)
        for node in nodes.values()
        if node.op == "aten.convolution.default" and len(node.args) > _TRANSPOSED
        for result in filter(None, node.results)
    ]
    if not found:
        return set()
    node, shape = max(found, key=lambda pair: prod(pair[1]))
    source = next(filter(None, nodes[node.args[0]["node"]].results), None)
    flags = {
        "3d": len(shape) == 5,
        "transposed": node.args[_TRANSPOSED],
        "few-channels": source and source.shape[1] < _FEW_CHANNELS,
    }
    return {word for word, holds in flags.items() if holds}
