"""Turns other tools' problems into a task's source. Their code runs only in the worker."""

from pathlib import Path

from kcopilot.core.errors import UserError
from kcopilot.core.task import Task
from kcopilot.evaluation.formats import gpumode, sol


def convert(path: Path) -> Task:
    """`path` is a problem's folder, its `task.yml`, or a definition in JSON."""
    if path.is_dir():
        found = [path / name for name in ("task.yml", "definition.json") if (path / name).exists()]
        if not found:
            raise UserError(
                f"The task file {path} is a folder, with neither task.yml nor definition.json in it.",
                "Name a task file, a GPU MODE problem's folder, or a SOL-ExecBench definition.",
            )
        path = found[0]
    try:
        return gpumode.read(path) if path.suffix == ".yml" else sol.read(path)
    except RecursionError:
        raise UserError(f"The problem {path} is nested too deeply to read.", "Simplify it.") from None
