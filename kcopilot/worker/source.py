"""A task's text with the choices that make one version of it: sizes, precision and passes."""

import ast
from dataclasses import dataclass, field
from typing import Any

from .protocol import Json, TaskError


@dataclass(frozen=True)
class TaskSource:
    source: str
    precision: str = "as-written"
    sizes: dict[str, Any] = field(default_factory=dict)
    """New values for top-level names."""
    literals: dict[str, int] = field(default_factory=dict)
    """New values for integer literals, by `literal_key`, and for those in `sizes`, by `integers_in`."""
    path: str | None = None
    backward: bool = False
    plan: Json | None = None
    """What the backward pass takes and gives at these sizes. Outlining the task finds it."""


def literal_key(node: ast.expr) -> str:
    return f"{node.lineno}:{node.col_offset}"


def integers_in(sizes: dict[str, Any]) -> dict[str, int]:
    """Under keys such as `rows` and `shape[1]`."""
    found: dict[str, int] = {}
    for name, value in sizes.items():
        if isinstance(value, list | tuple):
            found |= integers_in({f"{name}[{index}]": item for index, item in enumerate(value)})
        elif type(value) is int:
            found[name] = value
    return found


def with_integers(name: str, value: Any, integers: dict[str, int]) -> Any:
    if isinstance(value, list | tuple):
        return tuple(with_integers(f"{name}[{index}]", item, integers) for index, item in enumerate(value))
    return integers.get(name, value) if type(value) is int else value


def top_level_literal(source: str, name: str) -> Any:
    """Read without running the task. None if it does not assign the name."""
    for statement in reversed(ast.parse(source).body):
        if name in assigned_names(statement) and (value := getattr(statement, "value", None)):
            try:
                return ast.literal_eval(value)
            except (ValueError, TypeError):
                raise TaskError(
                    f"{name} on line {statement.lineno} is computed, but is read before the task runs.",
                    "Write it out with plain lists, dicts, strings and numbers.",
                ) from None
    return None


def resized(spec: TaskSource) -> ast.Module:
    """The source with new sizes written in, so that the values derived from them follow."""
    tree = ast.parse(spec.source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int:
            node.value = spec.literals.get(literal_key(node), node.value)
    body, known = [], []
    for statement in tree.body:
        body.append(statement)
        for name in assigned_names(statement):
            known.append(name)
            if name in spec.sizes:
                body.append(
                    _assignment(name, with_integers(name, spec.sizes[name], spec.literals), statement)
                )
    if unknown := sorted(set(spec.sizes) - set(known)):
        raise TaskError(
            f"The task has no top-level name {unknown[0]} to set.", f"It has: {', '.join(known) or 'none'}."
        )
    tree.body = body
    return tree


def assigned_names(statement: ast.stmt) -> list[str]:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _assignment(name: str, value: Any, after: ast.stmt) -> ast.stmt:
    assignment = ast.Assign([ast.Name(name, ast.Store())], ast.Constant(value))
    return ast.fix_missing_locations(ast.copy_location(assignment, after))
