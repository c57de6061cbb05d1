"""What the readers share: checking outside data, naming sizes, and filling in a template."""

import ast
import builtins
import keyword
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module

MOST_WORKLOADS = 8
_OURS = {"Model", "WORKLOADS", "ORIGIN", "get_inputs", "get_init_inputs", "torch", "random", "load_file"}
_OURS |= {"custom", "drawn", "int", "list"}

Shape = TypeVar("Shape", bound=BaseModel)


def validated(shape: type[Shape], data: Any, where: str) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        path, fault = first["loc"], first["msg"]
        if first["type"].startswith("bool") and path[-1] == "bool":  # Only the first of several types.
            path, fault = path[:-1], f"it cannot be {first['input']!r:.80}"
        place = ".".join(map(str, path)) or "the top level"
        raise UserError(f"In {where}, {place} is wrong: {fault}.", "Correct it.") from None


def parsed(source: str, where: str) -> ast.Module:
    try:
        return parse_module(source)
    except (SyntaxError, ValueError, MemoryError) as error:
        raise UserError(f"{where} is not valid Python: {error}.", "Correct it.") from None


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text) and text != "self"


def free_names(wishes: Iterable[str], code: str) -> dict[str, str]:
    """A top-level name for each wish that hides nothing which `code` uses."""
    tree = parse_module(code)
    taken = _OURS | {name for node in tree.body for name in names_bound(node)}
    taken |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & set(dir(builtins))
    names = {}
    for wish in wishes:
        name = wish
        while name in taken:
            name += "_"
        taken.add(name)
        names[wish] = name
    return names


def names_bound(node: ast.AST) -> set[str]:
    """The names that a statement binds in the scope around it."""
    match node:
        case ast.alias(name, alias):
            return {alias or name.partition(".")[0]}
        case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}


def workloads(cases: list[dict[str, Any]]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The default sizes and WORKLOADS. Of too many cases, an even spread from smallest to largest is kept."""
    counts: dict[str, int] = {}
    for case in cases:
        counts[repr(case)] = counts.get(repr(case), 0) + 1
    distinct = list({repr(case): case for case in cases}.values())
    if len(distinct) > MOST_WORKLOADS:
        distinct.sort(key=lambda case: sum(math.log1p(abs(v)) for v in case.values() if type(v) is int))
        step = (len(distinct) - 1) / (MOST_WORKLOADS - 1)
        distinct = [distinct[round(index * step)] for index in range(MOST_WORKLOADS)]
    varying = [key for key in distinct[0] if any(case[key] != distinct[0][key] for case in distinct)]
    labels = [
        "_".join([f"{key}{case[key]}" for key in varying if type(case[key]) is int][:3])[:36] or "case"
        for case in distinct
    ]
    return distinct[0], [
        {
            "name": label if labels.count(label) == 1 else f"{label}_{number}",
            "weight": counts[repr(case)],
            "sizes": {key: case[key] for key in varying},
        }
        for number, (label, case) in enumerate(zip(labels, distinct, strict=True), 1)
    ]


def task_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text, flags=re.ASCII)[:80] or "task"


def comment(text: str) -> str:
    """Outside prose as comment lines."""
    lines = ("".join(filter(str.isprintable, line)) for line in text.strip()[:4000].splitlines())
    return "\n".join(f"# {line}".rstrip() for line in lines)


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"literal": repr, "comment": comment}
    return environment.get_template(template).render(values)
