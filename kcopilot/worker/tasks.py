"""Runs a task's source, and builds its model and inputs in the same way in every process."""

import ast
import contextlib
import linecache
import random
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.modules.batchnorm import _NormBase
from torch.nn.modules.dropout import _DropoutNd
from torch.utils._pytree import tree_leaves, tree_map_only

from .pretend import CudaAs
from .protocol import TASK_FILE, TaskError

WEIGHT_SEED = 42
DROPS_OUT = (_DropoutNd, nn.RNNBase, nn.MultiheadAttention)
_CASTS = {"bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class TaskSource:
    source: str
    precision: str = "as-written"
    sizes: dict[str, Any] = field(default_factory=dict)
    """New values for top-level names."""
    literals: dict[str, int] = field(default_factory=dict)
    """New values for integer literals, by `literal_key`."""
    path: str | None = None


def literal_key(node: ast.expr) -> str:
    return f"{node.lineno}:{node.col_offset}"


def reseed(seed: int) -> None:
    random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)


def tensors_in(structure: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(structure) if isinstance(leaf, torch.Tensor)]


@contextlib.contextmanager
def blaming_the_task(doing: str) -> Iterator[None]:
    try:
        yield
    except (TaskError, torch.OutOfMemoryError):
        raise
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == TASK_FILE
        ]
        where = f" on line {lines[-1]}" if lines else ""
        cause = str(error).strip().partition("\n")[0].rstrip(".")[:400]
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        raise TaskError(
            f"The task failed{where} while {doing}: {type(error).__name__}: {cause}.",
            f"Install {missing} where kcopilot runs." if missing else "Mend the task file.",
        ) from error


class Task:
    """A task's module, executed with `device` as the default so that nothing large lands on the host."""

    def __init__(self, spec: TaskSource, device: torch.device) -> None:
        self.spec, self.device = spec, device
        self.module = types.ModuleType("kcopilot_task")
        self.module.__file__ = spec.path
        sys.modules[self.module.__name__] = self.module
        if spec.path and str(Path(spec.path).parent) not in sys.path:
            sys.path.append(str(Path(spec.path).parent))
        linecache.cache[TASK_FILE] = (
            len(spec.source),
            None,
            spec.source.splitlines(keepends=True),
            TASK_FILE,
        )
        if spec.precision == "tf32":
            torch.backends.cuda.matmul.allow_tf32 = True
        with blaming_the_task("it was imported"), self._seeded(WEIGHT_SEED):
            exec(compile(resized(spec), TASK_FILE, "exec"), vars(self.module))
        for name in ("Model", "get_inputs", "get_init_inputs"):
            if not callable(getattr(self.module, name, None)):
                raise TaskError(
                    f"The task does not define {name}.",
                    "A task file needs a class Model(nn.Module), get_inputs() and get_init_inputs().",
                )

    def reference(self) -> nn.Module:
        with blaming_the_task("Model was constructed"):
            model = self.build(self.module.Model)
            switch_off_dropout(model)
        return model

    def build(self, model_class: Callable[..., Any]) -> nn.Module:
        with self._seeded(WEIGHT_SEED):
            arguments = self._listed("get_init_inputs")
        with self._seeded(WEIGHT_SEED):
            model = model_class(*arguments)
        if not isinstance(model, nn.Module):
            raise TypeError(f"{type(model).__name__} must be a subclass of torch.nn.Module")
        return model.to(self.device, _CASTS.get(self.spec.precision))

    def inputs(self, seed: int) -> list[Any]:
        with blaming_the_task("get_inputs() ran"), self._seeded(seed):
            return list(tree_map_only(torch.Tensor, self._place, self._listed("get_inputs")))

    @contextlib.contextmanager
    def placing(self) -> Iterator[None]:
        """New tensors land on this task's device, even where the source names CUDA."""
        with self.device, contextlib.nullcontext() if self.device.type == "cuda" else CudaAs(self.device):
            yield

    def _place(self, tensor: torch.Tensor) -> torch.Tensor:
        dtype = _CASTS.get(self.spec.precision) if tensor.is_floating_point() else None
        return tensor.detach().to(self.device, dtype)

    def _listed(self, function: str) -> list[Any]:
        values = getattr(self.module, function)()
        if not isinstance(values, list | tuple):
            raise TaskError(f"{function}() returned {type(values).__name__}.", "It must return a list.")
        return list(values)

    @contextlib.contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        reseed(seed)
        with self.placing():
            yield


def switch_off_dropout(model: nn.Module) -> None:
    """No kernel can repeat PyTorch's random stream. Norms that use batch statistics go on doing so."""
    if not any(isinstance(module, _NormBase) and module.training for module in model.modules()):
        model.eval()
    for module in model.modules():
        if isinstance(module, DROPS_OUT):
            module.eval()


def resized(spec: TaskSource) -> ast.Module:
    """The source with new sizes written in, so that the values derived from them follow."""
    tree = ast.parse(spec.source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int:
            node.value = spec.literals.get(literal_key(node), node.value)
    body, known = [], []
    for statement in tree.body:
        body.append(statement)
        for name in _assigned_names(statement):
            known.append(name)
            if name in spec.sizes:
                body.append(_assignment(name, spec.sizes[name], statement))
    if unknown := sorted(set(spec.sizes) - set(known)):
        raise TaskError(
            f"The task has no top-level name {unknown[0]} to set.", f"It has: {', '.join(known) or 'none'}."
        )
    tree.body = body
    return tree


def _assigned_names(statement: ast.stmt) -> list[str]:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _assignment(name: str, value: Any, after: ast.stmt) -> ast.stmt:
    constant = ast.Constant(tuple(value) if isinstance(value, list) else value)  # type: ignore[arg-type]
    assignment = ast.Assign([ast.Name(name, ast.Store())], constant)
    return ast.fix_missing_locations(ast.copy_location(assignment, after))
