"""Tree-sitter parsing and the few tree queries that the feature readers share.

Trees of broken or half-understood code are still read: a parse error is never a reason to refuse.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations
from typing import Literal

import tree_sitter_cuda
import tree_sitter_python
from tree_sitter import Language, Node, Parser

Grammar = Literal["python", "cuda"]
LOOPS = ("for_statement", "while_statement", "do_statement", "for_range_loop")


@cache
def _language(grammar: Grammar) -> Language:
    return Language((tree_sitter_python if grammar == "python" else tree_sitter_cuda).language())


def parse(source: str, grammar: Grammar) -> Node:
    # A parser holds state, and the loop and the screen parse from different threads.
    return Parser(_language(grammar)).parse(source.encode(errors="replace")).root_node


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node is not None and node.text else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def walk(*roots: Node | None) -> Iterator[Node]:
    """Every node in source order. Iterative, because generated code can nest deeper than Python recurses."""
    stack = [root for root in reversed(roots) if root is not None]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.children))


def find(roots: Iterable[Node | None], *types: str) -> list[Node]:
    return [node for node in walk(*roots) if node.type in types]


def identifiers(*roots: Node | None) -> list[str]:
    return [text(node) for node in find(roots, "identifier")]


def callee(call: Node) -> str:
    """The last part of the called name, whatever it was imported as: `load` for `tl.load(...)`."""
    function = call.child_by_field_name("function")
    while function is not None and function.named_children:
        parts = (function.child_by_field_name(name) for name in ("attribute", "field", "name"))
        function = next((part for part in parts if part is not None), None)
    return text(function)


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [node for node in listed.named_children if node.type != "comment"] if listed else []


def with_helpers(name: str, functions: Mapping[str, Node]) -> list[Node]:
    """A function and, transitively, those of `functions` that it names."""
    reached = [name]
    for current in reached:
        named = dict.fromkeys(identifiers(functions[current]))
        reached.extend(other for other in named if other in functions and other not in reached)
    return [functions[found] for found in reached]


def read_twice(reads: Mapping[Node, set[str]]) -> bool:
    """Whether two loops, neither inside the other, read the same name."""
    return any(
        reads[first] & reads[second]
        for first, second in combinations(reads, 2)
        if first.end_byte <= second.start_byte or second.end_byte <= first.start_byte
    )
