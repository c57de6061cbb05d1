"""Tree-sitter parsing and the few tree queries that the feature readers share.

Trees of broken or half-understood code are still read: a parse error is never a reason to refuse.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Literal

import tree_sitter_cuda
import tree_sitter_python
from tree_sitter import Language, Node, Parser

Grammar = Literal["python", "cuda"]
LOOPS = ("for_statement", "while_statement", "do_statement", "for_range_loop")
_HIGHER_ORDER = ("reduce", "associative_scan", "map_elementwise")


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


def functions_used(function: Node) -> list[str]:
    """The unqualified names that it calls, or hands to a reduction or scan to call."""
    calls = find([function], "call", "call_expression")
    handed = [node for call in calls if callee(call) in _HIGHER_ORDER for node in arguments(call)]
    called = [field(call, "function").partition("<")[0] for call in calls]
    return called + [field(node, "value") or text(node) for node in handed]


def with_helpers(name: str, functions: Mapping[str, Node]) -> list[Node]:
    """A function and, transitively, those of `functions` that it uses."""
    reached, pending = {name: functions[name]}, [name]
    while pending:
        for used in functions_used(reached[pending.pop()]):
            if used in functions and used not in reached:
                reached[used] = functions[used]
                pending.append(used)
    return list(reached.values())


def read_twice(reads: Mapping[Node, set[str]]) -> bool:
    """Whether two loops, neither inside the other, read the same name. The loops come in source order."""
    first_end: dict[str, int] = {}
    for loop, names in reads.items():
        for name in names:
            first_end[name] = min(first_end.get(name, loop.end_byte), loop.end_byte)
            if first_end[name] <= loop.start_byte:
                return True
    return False
