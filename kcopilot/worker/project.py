"""Lets a task, and so its candidates, import from the engineer's project."""

import ast
import contextlib
import os
import sys
from pathlib import Path

from .protocol import TASK_FILE, TaskError
from .source import TaskSource, top_level_literal


def open_project(spec: TaskSource) -> None:
    """Makes IMPORT_PATHS and the task's folder importable, and runs the imports that open the task.

    A module is imported once in a process, so that must not happen while new tensors go to the meta device.
    """
    folder = Path(spec.path).parent if spec.path else Path.cwd()
    listed = top_level_literal(spec.source, "IMPORT_PATHS") or []
    if not isinstance(listed, list | tuple) or not all(isinstance(entry, str) for entry in listed):
        raise TaskError(
            "IMPORT_PATHS is not a list of folders.", 'Give them relative to the task file, as in ["../src"].'
        )
    paths = [os.path.normpath(folder / entry) for entry in listed]
    sys.path[:0] = [path for path in paths if path not in sys.path]
    if spec.path and str(folder) not in sys.path:
        sys.path.append(str(folder))
    for statement in ast.parse(spec.source).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            with contextlib.suppress(Exception, SystemExit):  # It is reported when the task itself runs.
                exec(compile(ast.Module([statement], []), TASK_FILE, "exec"), {})
        elif not _is_inert(statement):
            return


def _is_inert(statement: ast.stmt) -> bool:
    """A docstring or a plain assignment, which cannot change what a later import finds."""
    acting = (ast.Call, ast.Attribute)
    return isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign) and not any(
        isinstance(node, acting) for node in ast.walk(statement)
    )
