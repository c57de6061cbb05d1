"""Orders a graph of values or of expressions."""

from collections.abc import Iterable
from typing import Protocol, Self, TypeVar


class _Node(Protocol):
    @property
    def operands(self) -> tuple[Self, ...]: ...


_N = TypeVar("_N", bound=_Node)


def in_order(roots: Iterable[_N]) -> list[_N]:
    """Everything that the roots depend on, each after its operands."""
    found: dict[_N, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            found[node] = None
        elif node not in found:
            stack += [(node, True), *((operand, False) for operand in reversed(node.operands))]
    return list(found)
