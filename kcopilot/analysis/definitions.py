"""Source files cut into their top-level definitions, each of which can be a memory entry."""

from collections.abc import Iterator

from tree_sitter import Node

from kcopilot.analysis.cuda_features import declared_name
from kcopilot.analysis.syntax import Grammar, field, parse, text

# What these hold counts as top level. Headers wrap everything in guards and namespaces, and one macro
# that the grammar does not know can turn a whole file into an ERROR node with sound children.
_CONTAINERS = {
    "namespace_definition", "linkage_specification", "declaration_list",
    "preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "ERROR",
}  # fmt: skip
_TYPES = {"class_definition", "class_specifier", "struct_specifier", "union_specifier", "enum_specifier"}


def split_source(text: str, language: Grammar) -> list[tuple[str, str]]:
    """(name, text) of each function and type in order, with the comment above it. Overloads share a name."""
    encoded = text.encode(errors="replace")
    return [
        (name, encoded[_start_with_comments(node) : node.end_byte].decode(errors="replace"))
        for node in _top_level(parse(text, language))
        if (name := _name(node))
    ]


def _top_level(root: Node) -> Iterator[Node]:
    stack = list(reversed(root.children))
    while stack:
        node = stack.pop()
        if node.type in _CONTAINERS:
            stack.extend(reversed(node.children))
        else:
            yield node


def _name(node: Node) -> str | None:
    """None for what defines nothing worth an entry: imports, prototypes, scalars."""
    if node.type in ("decorated_definition", "template_declaration"):
        return _name(node.named_children[-1])
    if node.type == "function_definition":
        return field(node, "name") or declared_name(node)
    if node.type in _TYPES and node.child_by_field_name("body"):
        return field(node, "name")
    if node.type == "type_definition" and "{" in text(node):
        return declared_name(node)
    if node.type == "expression_statement" and "__global__" in text(node):  # CUDA kept in a Python string.
        return field(node.children[0], "left")
    return None


def _start_with_comments(node: Node) -> int:
    if node.parent and node.parent.type == "linkage_specification":
        node = node.parent
    while (above := node.prev_sibling) and above.type == "comment" and _leads_into(above, node):
        node = above
    return node.start_byte


def _leads_into(comment: Node, node: Node) -> bool:
    """No blank line comes between them, and the comment does not trail a line of code."""
    before = comment.prev_sibling
    trails = (
        before is not None and before.end_point.column > 0 and before.end_point.row == comment.start_point.row
    )
    return node.start_point.row - comment.end_point.row <= 1 and not trails
