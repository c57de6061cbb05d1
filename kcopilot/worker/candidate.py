"""Imports a candidate inside a runner."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path

from torch import nn

from .protocol import CANDIDATE_FILE, Rejection

ModelClass = Callable[..., nn.Module]


def import_candidate(source: str) -> ModelClass:
    # Triton reads a kernel's source from its file.
    path = Path.cwd() / CANDIDATE_FILE
    path.write_text(source, encoding="utf-8", errors="replace")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(source, str(path), "exec"), vars(module))
    model_class: ModelClass | None = getattr(module, "ModelNew", None)
    if model_class is None:
        raise Rejection(
            "build_error", "It does not define ModelNew, the class that replaces the task's Model."
        )
    return model_class


def prepare(model: nn.Module) -> None:
    """Lets the candidate refresh what it derives from its weights."""
    if callable(refresh := getattr(model, "prepare", None)):
        refresh()
