"""What can be read from source text alone: its features, its fingerprint and its definitions."""

from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from kcopilot.analysis.cuda_features import cuda_kernels
from kcopilot.analysis.definitions import split_source
from kcopilot.analysis.fingerprint import fingerprint
from kcopilot.analysis.syntax import LOOPS, arguments, callee, field, find, identifiers, parse, text
from kcopilot.analysis.triton_features import decorators, triton_kernels
from kcopilot.core.facts import Facts

__all__ = ["CodeFeatures", "code_features", "fingerprint", "split_source"]

_NOT_TIMED = {"__init__", "prepare", "get_inputs", "get_init_inputs"}
_SYNCS = {"item", "tolist", "cpu", "numpy", "synchronize", "nonzero"}
_COPIES = {"contiguous", "clone", "cat", "stack", "repeat", "float", "half", "bfloat16", "to"}


@dataclass(frozen=True)
class CodeFeatures:
    host: Facts
    """Of the Python that launches the kernels."""
    kernels: dict[str, Facts]

    def of_kernel(self, name: str | None) -> Facts:
        """The facts of the kernel that a profile calls `name`, or else what holds for any kernel."""
        # Profilers decorate C++ names: `void scale<float>(float*)`.
        matches = [known for known in self.kernels if name and known in name]
        if matches:
            return self.kernels[max(matches, key=len)]
        merged: Facts = {}
        for facts in self.kernels.values():
            merged |= {key: max(value, merged.get(key, value)) for key, value in facts.items()}
        return merged


@lru_cache(maxsize=64)
def code_features(source: str) -> CodeFeatures:
    """Callers share the result, and must not change it."""
    module = parse(source, "python")
    triton, cuda = triton_kernels(module), cuda_kernels(module)
    written: Facts = {
        "language": "cuda" if len(cuda) > len(triton) else "triton" if triton else "none",
        "own_kernels": len(triton) + len(cuda),
    }
    return CodeFeatures(written | _host_facts(module), triton | cuda)


def _host_facts(module: Node) -> Facts:
    timed = [
        function
        for function in find([module], "function_definition")
        if field(function, "name") not in _NOT_TIMED and "jit" not in decorators(function)
    ]
    methods = {callee(call) for call in find(timed, "call") if _is_tensor_call(call)}
    names = set(identifiers(module))
    return {
        "host_sync": bool(methods & _SYNCS),
        "host_loop": bool(find(timed, *LOOPS)),
        "host_copies": bool(methods & _COPIES),
        "cuda_graph": bool(names & {"CUDAGraph", "make_graphed_callables"}),
        "channels_last": bool(names & {"channels_last", "channels_last_3d"}),
        "library_attention": "scaled_dot_product_attention" in names,
    }


def _is_tensor_call(call: Node) -> bool:
    """`x.float()` rather than the built-in `float(x)`, and no mere move to a device."""
    moves = callee(call) == "to" and all(text(node).endswith("device") for node in arguments(call))
    return "." in field(call, "function") and not moves
