"""A digest of what a candidate does, so that the same one is never evaluated twice.

Calling two different candidates the same would hide one from the evaluator, so whatever cannot be
parsed cleanly is compared as it was written.
"""

import ast
import hashlib
from functools import lru_cache

from kcopilot.analysis.cuda_features import is_cuda
from kcopilot.analysis.syntax import parse, text, walk
from kcopilot.core.python_syntax import parse_module


@lru_cache(maxsize=256)
def fingerprint(source: str) -> str:
    """Equal for sources that differ only in comments, docstrings and layout, in Python or embedded CUDA."""
    try:
        canonical = ast.unparse(_Canonical().visit(parse_module(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        canonical = source.replace("\r\n", "\n").rstrip()
    return hashlib.sha256(canonical.encode(errors="backslashreplace")).hexdigest()[:32]


class _Canonical(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        if (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            node.body = node.body[1:] or [ast.Pass()]
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and is_cuda(node.value):
            return ast.Constant(_cuda_tokens(node.value))
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """The pieces of an f-string are fragments: a comment in one may swallow the next."""
        return node


def _cuda_tokens(source: str) -> str:
    root = parse(source, "cuda")
    if root.has_error:
        return source
    # Node types keep what line breaks decide, such as where a preprocessor directive ends.
    return "\0".join(
        node.type if node.children else text(node) for node in walk(root) if node.type != "comment"
    )
