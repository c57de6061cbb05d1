"""Gathers definitions from a problem's files into one source, so that the task stands alone."""

import ast
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.formats.writing import names_bound, parsed


def inlined(module: str, wanted: set[str], files: dict[str, Path]) -> str:
    """The statements of `module` that define `wanted`, after all that they need from it and from `files`."""
    pieces = dict.fromkeys(_pieces(module, wanted, files))
    imports = [text for text in pieces if text.startswith(("import ", "from "))]
    imports.sort(key=lambda text: ("__future__" not in text, text.startswith("from")))
    rest = [text for text in pieces if text not in imports]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *rest]))


def _pieces(module: str, wanted: set[str], files: dict[str, Path]) -> list[str]:
    source = read_text(files[module], "problem's file")
    body = parsed(source, str(files[module])).body
    others = {name: path for name, path in files.items() if name != module}
    binds = {node: names_bound(node) for node in body if not _runs_as_script(node)}
    needed, chosen = wanted | {"*", "annotations"}, set[ast.stmt]()
    while found := [node for node, names in binds.items() if node not in chosen and names & needed]:
        chosen.update(found)
        needed |= {name.id for node in found for name in ast.walk(node) if isinstance(name, ast.Name)}
    pieces, lines = [], source.split("\n")
    for node in (node for node in body if node in chosen):
        if isinstance(node, ast.ImportFrom) and node.module in others:
            used = [alias for alias in node.names if (alias.asname or alias.name) in needed]
            names = {alias.name for alias in used}
            pieces += _pieces(node.module, needed if "*" in names else names, others)
            pieces += [f"{alias.asname} = {alias.name}" for alias in used if alias.asname]
        elif isinstance(node, ast.Import) and (own := [a.name for a in node.names if a.name in files]):
            raise UserError(
                f"{files[module]} imports the problem's own {own[0]} as a whole.",
                f"Import names from it: from {own[0]} import ...",
            )
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min(part.lineno for part in [node, *node.decorator_list])
            pieces.append("\n".join(lines[first - 1 : node.end_lineno]))
        else:
            pieces.append(ast.get_source_segment(source, node) or "")
    return pieces


def _runs_as_script(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
