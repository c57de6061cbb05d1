"""Turns the ATen graph into values and library calls, one rule for each operator."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

from kcopilot.core.task import Graph, Node, TensorSpec
from kcopilot.proposers.builtin.lowering import (
    library,
    norms,
    pieces,
    pointwise,
    products,
    reductions,
    views,
    windows,
)
from kcopilot.proposers.builtin.lowering.builder import (
    Builder,
    Choices,
    LeaveToLibrary,
    Lowered,
    Rules,
    nodes_in,
    own_shape,
)
from kcopilot.proposers.builtin.ordering import in_order
from kcopilot.proposers.builtin.sizes import Equalities
from kcopilot.proposers.builtin.source.arguments import Argument, Arguments
from kcopilot.proposers.builtin.source.constants import Constants
from kcopilot.proposers.builtin.source.joint import is_backward
from kcopilot.proposers.builtin.source.reference import Reference
from kcopilot.proposers.builtin.unsupported import Unsupported
from kcopilot.proposers.builtin.values import (
    DEVICE,
    KINDS,
    Call,
    Code,
    Input,
    Memory,
    Outcome,
    Value,
    Weight,
    beneath_views,
    needs_kernel,
    values_in,
)

_FUSABLE = Rules(pointwise.RULES | reductions.RULES | norms.RULES | pieces.RULES | windows.RULES)
_ARITHMETIC = Rules(_FUSABLE | products.RULES)
_PLAIN_NAMES = {"to_copy": "cast", "mm": "matmul", "addmm": "linear"}
_LONGEST_CHAIN = 40
"""Operators in a row that one kernel may hold."""


@dataclass(frozen=True)
class Backward:
    start: Call
    """Stands among the calls where forward ends, and takes its results."""
    incoming: dict[int, Value]
    """The gradient of each result that has one, by its place among them."""
    gradients: dict[Value, Value]
    """By the input or weight that each is for."""


@dataclass(frozen=True)
class Program:
    inputs: list[Input]
    weights: list[Weight]
    calls: list[Call]
    updates: list[Call]
    output: Any
    """A value, a literal, or nested lists and dicts of those."""
    checkpoints: list[Value]
    """Worth storing although no library call needs them."""
    equalities: Equalities
    fixed_arguments: dict[str, object]
    requirements: list[str]
    backward: Backward | None

    @property
    def results(self) -> list[Value]:
        return [*values_in(self.output), *(self.backward.gradients.values() if self.backward else ())]


def is_arithmetic(node: Node) -> bool:
    """Whether a kernel could do this node's work."""
    return _ARITHMETIC.find(node) is not None and all(not r or r.dtype in KINDS for r in node.results)


def lower(arguments: Arguments, reference: Reference, choices: Choices) -> Program:
    graph = arguments.graph
    if any(result and 0 in result.shape for node in graph.nodes for result in node.results):
        raise Unsupported("one of its tensors is empty")
    constants = Constants(reference, arguments)
    fusable = {
        node.name
        for node in graph.nodes
        if is_arithmetic(node) and _FUSABLE.find(node) and not node.op.startswith("aten.convolution")
    }
    b = Builder(graph, reference, constants, fusable, choices)
    lowered: dict[str, Lowered] = {}
    calls_before: dict[str, int] = {}
    start, incoming = Call("backward", []), dict[int, Value]()
    for node in graph.nodes:
        if is_backward(node) and not b.is_backward:
            start.args = values_in(_output(graph.output[0], lowered))
            b.calls, b.updates, constants.is_backward = [*b.calls, *b.updates, start], [], True
        b.start(node)
        calls_before[node.name] = len(b.calls) + len(b.products)
        if node.op == "input":
            lowered[node.name] = _input(b, arguments.tensors[node.name])
        elif node.op == "output_gradient":
            result = start.args[node.args[0]]
            given = Memory(key=node.name, name="grad_out", shape=result.shape, dtype=result.dtype)
            lowered[node.name] = incoming[node.args[0]] = given
        else:
            lowered[node.name] = _lower_node(b, node, lowered)
        if not b.is_backward and isinstance(value := lowered[node.name], Value):
            b.forward_shapes.setdefault(tuple(size.traced for size in value.shape), value.shape)
    if not b.inputs:
        raise Unsupported("forward takes no tensors")
    output, backward = _output(graph.output, lowered), None
    needed = _still_needed(b, values_in(output))
    if b.is_backward:
        output, gradients = output
        trained = values_in([lowered[name] for name in arguments.trained if name])
        for tensor, gradient in zip(trained, map(beneath_views, gradients), strict=True):
            if not isinstance(gradient, Input | Weight) and gradient not in incoming.values():
                gradient.name = f"grad_{tensor.name}"
        backward = Backward(start, incoming, dict(zip(trained, gradients, strict=True)))
    return Program(
        b.inputs,
        list(dict.fromkeys(value for value in lowered.values() if isinstance(value, Weight))),
        needed,
        b.updates,
        output,
        [*_checkpoints(b, graph, lowered, calls_before), *b.stored],
        b.equalities,
        constants.fixed_arguments(),
        [*b.requirements, *b.indexing.conditions(b.inputs)],
        backward,
    )


def _output(output: Any, lowered: dict[str, Lowered]) -> Any:
    try:
        return _resolve(output, lowered)
    except Unsupported:
        raise Unsupported("forward returns an object, where tensors, tuples and dicts would do") from None


def _still_needed(b: Builder, returned: list[Value]) -> list[Call]:
    """A product whose sum was found another way may have no other use."""
    roots = [*returned, *(value for call in [*b.calls, *b.updates] for value in call.operands)]
    used = set(in_order(roots))
    idle = [product for product in map(beneath_views, [*b.factors, *b.convolved]) if product not in used]
    return [call for call in b.calls if call.results not in idle]


def _lower_node(b: Builder, node: Node, lowered: dict[str, Lowered]) -> Lowered:
    args = _resolve(node.args, lowered)
    if node.op in ("state", "constant"):
        return _leaf(b, node)
    if node.op == "getitem":
        item: Value | None = args[0][args[1]]
        return item
    kwargs = {
        key: DEVICE if key == "device" else _resolve(item, lowered) for key, item in node.kwargs.items()
    }
    computable = is_arithmetic(node) and all(v.dtype in KINDS for v in values_in([*args, *kwargs.values()]))
    for rules in (views.VIEWS, *([_ARITHMETIC] if computable else []), library.RULES):
        if (rule := rules.find(node)) and _accepts(rule, b, *args, **kwargs):
            try:
                return _outcomes(b, rule(b, *args, **kwargs))
            except LeaveToLibrary:
                continue
    return library.any_operator(b, args, kwargs)


def _accepts(rule: Any, *args: Any, **kwargs: Any) -> bool:
    try:
        inspect.signature(rule).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _leaf(b: Builder, node: Node) -> Value:
    shape, dtype = own_shape(node.name, b.result), b.result.dtype
    if node.op == "constant":
        return b.fill(b.constants.next_tensor_literal(), shape, dtype)
    path = node.args[0]
    return Weight(key=node.name, name="_".join(path.split(".")[-2:]), shape=shape, dtype=dtype, path=path)


def _input(b: Builder, argument: Argument) -> Value:
    key, spec = b.node.name, argument.spec
    b.inputs.append(
        Input(key=key, name=argument.code, shape=own_shape(key, spec, argument.largest), dtype=spec.dtype)
    )
    return b.inputs[-1]


def _outcomes(b: Builder, lowered: Lowered) -> Lowered:
    """Closes what a rule computed with the operator's name and dtype."""

    def close(value: Value | None, spec: TensorSpec | None) -> Value | None:
        if value is None or spec is None:
            return None
        if [size.traced for size in value.shape] != spec.shape:
            raise Unsupported(f"the sizes of its `{operator}` cannot be followed")
        is_new = needs_kernel(base := beneath_views(value)) and base.key.startswith(f"{b.node.name}.")
        if is_new or value.dtype != spec.dtype:
            return b.derive(Outcome, value, value.shape, dtype=spec.dtype, operator=operator)
        return value

    operator = b.node.op.split(".")[1].strip("_").removeprefix("native_").removeprefix("linalg_")
    is_bias = operator == "convolution" and len(b.calls) > b.calls_before
    operator = "bias" if is_bias else _PLAIN_NAMES.get(operator, operator.removesuffix("_with_indices"))
    if isinstance(lowered, list):
        return [close(value, spec) for value, spec in zip(lowered, b.node.results, strict=False)]
    return close(lowered, b.node.results[0]) if isinstance(lowered, Value) else None


def _resolve(argument: Any, lowered: dict[str, Lowered]) -> Any:
    match argument:
        case list():
            return [_resolve(item, lowered) for item in argument]
        case {"node": name}:
            return lowered[name]
        case {"dict": dict(items)}:
            return {key: _resolve(item, lowered) for key, item in items.items()}
        case {"dtype": str(name)} if name.isidentifier():
            return Code(f"torch.{name}")
        case {"other": str(text)} if re.fullmatch(r"torch\.\w+", text):  # A layout or a memory format.
            return Code(text)
        case dict():
            raise Unsupported("an operator takes an argument that the graph cannot describe")
    return argument


def _checkpoints(
    b: Builder, graph: Graph, lowered: dict[str, Lowered], calls_before: dict[str, int]
) -> list[Value]:
    """Ends chains that are too long, and those that each later block would recompute, as with a residual."""
    checkpoints, chain = [], dict[str, int]()
    for node in graph.nodes:
        value = lowered[node.name]
        chain[node.name] = 1 + max((chain[name] for name in nodes_in(node.args)), default=0)
        if not isinstance(value, Value):
            continue
        # The backward pass computes its values again, which costs less than keeping them.
        users = b.users[node.name]
        outlives_a_call = (
            len({calls_before[u.name] for u in users if is_backward(u) == is_backward(node)}) > 1
        )
        if not needs_kernel(beneath_views(value)):
            chain[node.name] = 0
        elif outlives_a_call or chain[node.name] > _LONGEST_CHAIN:
            checkpoints.append(beneath_views(value))
            chain[node.name] = 0
    return checkpoints
