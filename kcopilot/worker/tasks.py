"""Runs a task's source, and builds its model and inputs in the same way in every process."""

import contextlib
import linecache
import random
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn
from torch.nn.modules.batchnorm import _NormBase
from torch.nn.modules.dropout import _DropoutNd
from torch.utils._pytree import tree_leaves, tree_map_only

from .pretend import CudaAs
from .project import open_project
from .protocol import TASK_FILE, Json, TaskError
from .source import TaskSource, resized

WEIGHT_SEED = 42
DROPS_OUT = (_DropoutNd, nn.RNNBase, nn.MultiheadAttention)
_FEW_ELEMENTS = 64
_CASTS = {"bf16": torch.bfloat16, "fp16": torch.float16}


def reseed(seed: int) -> None:
    random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)


def tensors_in(structure: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(structure) if isinstance(leaf, torch.Tensor)]


def span(tensor: torch.Tensor) -> torch.Tensor:
    """The memory that a tensor covers, as a flat view, whatever its strides."""
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.as_strided((last + 1 if tensor.numel() else 0,), (1,))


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
            f"Install {missing} in the Python that runs the worker, or list its folder in IMPORT_PATHS."
            if missing
            else "Mend the task file.",
        ) from error


class Task:
    """A task's module, executed with `device` as the default so that nothing large lands on the host."""

    def __init__(self, spec: TaskSource, device: torch.device) -> None:
        self.spec, self.device = spec, device
        self.module = types.ModuleType("kcopilot_task")
        self.module.__file__ = spec.path
        sys.modules[self.module.__name__] = self.module
        reseed(WEIGHT_SEED)
        open_project(spec)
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
        self._takes_keywords = hasattr(self.module, "get_keyword_inputs")

    def reference(self) -> nn.Module:
        with blaming_the_task("Model was constructed"):
            model = self.build(self.module.Model)
            switch_off_dropout(model)
        return model

    def build(self, model_class: Callable[..., Any]) -> nn.Module:
        arguments = self.init_inputs()
        with self._seeded(WEIGHT_SEED):
            model = model_class(*arguments)
        if not isinstance(model, nn.Module):
            raise TypeError(f"{type(model).__name__} must be a subclass of torch.nn.Module")
        return model.to(self.device, _CASTS.get(self.spec.precision))

    def init_inputs(self) -> list[Any]:
        with self._seeded(WEIGHT_SEED):
            return self._listed("get_init_inputs")

    def inputs(self, seed: int) -> list[Any]:
        """All that a call takes: the positional arguments, then a dict of any keyword arguments, then for a
        backward pass a list of the outputs' gradients."""
        with blaming_the_task("get_inputs() ran"), self._seeded(seed):
            inputs = list(tree_map_only(torch.Tensor, self._place, self._drawn()))
            if plan := self.spec.plan:
                inputs.append([_output_gradient(out["shape"], out["dtype"]) for out in plan["outputs"]])
            return inputs

    def arguments(self, inputs: list[Any]) -> tuple[list[Any], Json]:
        """Those of forward, positional and by keyword."""
        given = inputs[:-1] if self.spec.plan else inputs
        return (given[:-1], given[-1]) if self._takes_keywords else (given, {})

    def marked_leaves(self) -> set[int]:
        """The places, among the flattened arguments, of the tensors that the task makes require gradients."""
        with self._seeded(0):
            leaves = tree_leaves(self._drawn())
        return {index for index, leaf in enumerate(leaves) if getattr(leaf, "requires_grad", False) is True}

    @contextlib.contextmanager
    def placing(self) -> Iterator[None]:
        """New tensors land on this task's device, even where the source names CUDA."""
        with self.device, contextlib.nullcontext() if self.device.type == "cuda" else CudaAs(self.device):
            yield

    def _place(self, tensor: torch.Tensor) -> torch.Tensor:
        dtype = _CASTS.get(self.spec.precision) if tensor.is_floating_point() else None
        return _recast(tensor.detach(), self.device, dtype)

    def _drawn(self) -> list[Any]:
        positional = self._listed("get_inputs")
        if not self._takes_keywords:
            return positional
        with blaming_the_task("get_keyword_inputs() ran"):
            keywords = self.module.get_keyword_inputs()
        if not isinstance(keywords, dict) or not all(isinstance(name, str) for name in keywords):
            raise TaskError(
                f"get_keyword_inputs() returned {type(keywords).__name__}.",
                "It must return a dict from the names of forward's arguments to their values.",
            )
        return [*positional, dict(keywords)]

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


def _output_gradient(shape: list[int], dtype: str) -> torch.Tensor:
    gradient = torch.randn(shape, dtype=getattr(torch, dtype))
    if gradient.numel() < _FEW_ELEMENTS:
        # A loss's one gradient scales all the others. Near zero it would hide any fault in them.
        return gradient.sgn() * (0.75 + torch.rand_like(gradient) / 2)
    return gradient


def _recast(tensor: torch.Tensor, device: torch.device, dtype: torch.dtype | None) -> torch.Tensor:
    """Like `to`, which would close the gaps of a slice and write a broadcast out."""
    if tensor.is_contiguous():
        return tensor.to(device, dtype)
    return span(tensor).to(device, dtype).as_strided(tensor.shape, tensor.stride())
