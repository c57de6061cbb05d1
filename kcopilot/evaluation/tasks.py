"""Finds a task by path, in our format or another tool's, or by the name of a bundled example."""

import ast
import os
from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.python_syntax import parse_module
from kcopilot.core.resources import knowledge_files
from kcopilot.core.task import Task
from kcopilot.core.textfile import read_text


def examples() -> dict[str, str]:
    """Each bundled example's name and the first line of its docstring."""
    return {
        name: (ast.get_docstring(_parse(read_text(path, "example"), path)) or "").partition("\n")[0]
        for name, path in knowledge_files("examples", "*.py").items()
    }


def load_task(name_or_path: str) -> Task:
    """Reads and parses the file without running it."""
    path = Path(os.path.expanduser(name_or_path))
    bundled = knowledge_files("examples", "*.py")
    if name_or_path in bundled and not os.path.isfile(path):
        path = bundled[name_or_path]
    elif name_or_path.isidentifier() and not os.path.exists(path):
        remedy = f"Give the path of a task file, or one of: {', '.join(bundled)}."
        if os.path.isfile(f"{path}.py"):
            remedy = f"Did you mean {path}.py?"
        raise UserError(f"There is no task file or example named {name_or_path}.", remedy)
    if os.path.isdir(path) or path.suffix in (".json", ".yml"):
        from kcopilot.evaluation.formats import convert

        return convert(path)
    source = read_text(path, "task file")
    _parse(source, path)
    return Task(name=path.stem, source=source, path=str(path.resolve()))


def _parse(source: str, path: Path) -> ast.Module:
    try:
        return parse_module(source)
    except SyntaxError as error:
        raise UserError(
            f"The task file {path} has a syntax error on line {error.lineno}: {error.msg}.",
            "Correct that line.",
        ) from None
    except (RecursionError, MemoryError):
        raise UserError(f"The task file {path} is nested too deeply to parse.", "Simplify it.") from None
