"""Joins the forward and backward graphs, so that the backward pass can use what the forward one stored."""

import json
from typing import Any

from kcopilot.core.task import Graph, Node
from kcopilot.proposers.builtin.unsupported import Unsupported

_PREFIX = "backward_"


def is_backward(node: Node) -> bool:
    return node.name.startswith(_PREFIX)


def joined(forward: Graph, backward: Graph | None) -> Graph:
    """Its output is a pair: forward's own, and the gradients. The backward graph repeats forward's nodes."""
    if backward is None:
        raise Unsupported("its backward pass could not be traced to a graph")
    constants = [
        [node.name for node in graph.nodes if node.op == "constant"] for graph in (backward, forward)
    ]
    if constants[0] and len(constants[0]) != len(constants[1]):
        raise Unsupported("its backward pass uses a constant tensor whose contents the graph does not hold")
    names = dict(zip(*constants, strict=False))
    nodes, known = list(forward.nodes), dict[str, str]()
    # Forward may repeat a node too, as with two views of one input.
    same: dict[str, str] = {}
    for node in forward.nodes:
        same[node.name] = (
            node.name
            if node.op == "constant"
            else known.setdefault(_identity(_renamed(node, same)), node.name)
        )
    for node in (node for node in backward.nodes if node.op != "constant"):
        new = _renamed(node, names)
        names[node.name] = known.setdefault(_identity(new), _PREFIX + node.name)
        if names[node.name] == _PREFIX + node.name:
            nodes.append(new.model_copy(update={"name": names[node.name]}))
    return Graph(nodes=nodes, output=[forward.output, _with_names(backward.output, names)])


def _identity(node: Node) -> str:
    return json.dumps([node.op, node.args, node.kwargs], sort_keys=True)


def _renamed(node: Node, names: dict[str, str]) -> Node:
    return node.model_copy(
        update={"args": _with_names(node.args, names), "kwargs": _with_names(node.kwargs, names)}
    )


def _with_names(argument: Any, names: dict[str, str]) -> Any:
    match argument:
        case {"node": str(name)}:
            return {"node": names[name]}
        case list():
            return [_with_names(item, names) for item in argument]
        case dict():
            return {key: _with_names(item, names) for key, item in argument.items()}
    return argument
