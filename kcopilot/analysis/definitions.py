"""Source files cut into their top-level definitions, each of which can be a memory entry."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from kcopilot.analysis.cuda_features import declared_name
from kcopilot.analysis.syntax import Grammar, field, parse, text

# What these hold counts as top level. Headers wrap everything in guards and namespaces, and one macro
# that the grammar does not know can turn a whole file into an ERROR node with sound children.
_CONTAINERS = {"declaration_list", "preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "ERROR"}
_WRAPPERS = {"decorated_definition", "template_declaration", "linkage_specification"}
_TYPES = {"class_definition", "class_specifier", "struct_specifier", "union_specifier", "enum_specifier"}


def split_source(text: str, language: Grammar) -> list[tuple[str, str]]:
    """(name, text) of each function and type in order, with the comment above it. Overloads share a name."""
    encoded = text.encode(errors="replace")
    return [
        (name, encoded[start : node.end_byte].decode(errors="replace"))
        for node, start in _top_level(parse(text, language), encoded)
        if (name := _name(node))
    ]


def _top_level(root: Node, source: bytes) -> Iterator[tuple[Node, int]]:
    """Each node, and where it starts together with the comment lines just above it."""
    stack = list(reversed(root.children))
    comments_start, last_comment_row = 0, None
    while stack:
        node = stack.pop()
        body = node.child_by_field_name("body")
        if node.type in _CONTAINERS or (body and body.type == "declaration_list"):
            stack.extend(reversed(node.children))
            continue
        follows_comment = last_comment_row is not None and node.start_point.row <= last_comment_row + 1
        start = comments_start if follows_comment else node.start_byte
        if (
            node.type == "comment"
            and not source[node.start_byte - node.start_point.column : node.start_byte].strip()
        ):
            comments_start, last_comment_row = start, node.end_point.row
        else:
            last_comment_row = None
            yield node, start


def _name(node: Node) -> str | None:
    """None for what defines nothing worth an entry: imports, prototypes, scalars."""
    while node.type in _WRAPPERS and node.named_children:
        node = node.named_children[-1]
    if node.type == "function_definition":
        return _bare(field(node, "name") or declared_name(node))
    if node.type in _TYPES and node.child_by_field_name("body"):
        return _bare(field(node, "name"))
    if node.type == "type_definition" and "{" in text(node):
        return declared_name(node)
    if node.type == "expression_statement" and "__global__" in text(node):  # CUDA kept in a Python string.
        return field(node.children[0], "left")
    return None


def _bare(name: str) -> str:
    """Without template arguments, or a return type that a macro made the grammar take for part of it."""
    if "operator" not in name:
        name = "".join(re.sub(r"<.*>", "", name, flags=re.DOTALL).split()[-1:])
    return " ".join(name.split())
