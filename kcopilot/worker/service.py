"""The requests that a worker answers."""

import importlib
from collections.abc import Callable
from pathlib import Path

import torch
import triton

from . import cuda_cpp, runner
from .bench import comfortable_bytes
from .cpu_judge import CpuJudge
from .gpu_judge import GpuJudge
from .interface import interface
from .judge import Case, Judge
from .nursery import Nursery
from .protocol import Json
from .source import TaskSource
from .triton_private import compiler
from .triton_private.docstrings import docstrings
from .workloads import outline_workloads

# Imported once here rather than lazily in every runner, where they would cost seconds.
_PRELOADED = ("torch._dynamo", "torch._inductor.config", "torch.profiler")


class Service:
    _judge: Judge

    def __init__(self, scratch: Path, notify: Callable[[str], None]) -> None:
        self._scratch, self._notify = scratch, notify
        torch.set_grad_enabled(False)
        # What runs on the CPU is small, and a pool of threads crawls when the cores are busy.
        torch.set_num_threads(1)
        for module in _PRELOADED:
            importlib.import_module(module)
        cuda_cpp.find_headers()
        self._nursery = Nursery(_preload, scratch)

    def open(self, task: Json, options: Json) -> Json:
        on_gpu = _has_gpu()
        if on_gpu:
            torch.cuda.init()
        kind = GpuJudge if on_gpu else CpuJudge
        self._judge = kind(outline_workloads(TaskSource(**task)), options, self._nursery, self._scratch)
        machine = {
            "source": "measured" if on_gpu else "estimated",
            "gpu": self._judge.gpu,
            "torch": str(torch.__version__),
            "triton": triton.__version__,
        }
        return {"machine": machine, "spec": self._judge.spec}

    def evaluate(self, source: str, thorough: bool, wait_for_compile: bool) -> Json:
        return self._judge.evaluate(Case(source, self._notify, thorough, wait_for_compile))

    def nsight(self, source: str, kernels: list[str]) -> Json:
        if not isinstance(self._judge, GpuJudge):
            return {"failure": "it needs a GPU"}
        return self._judge.nsight(source, kernels)

    def assembly(self, source: str, gpu: Json) -> Json:
        return self._judge.assembly(source, gpu)

    def weigh(self, task: Json) -> Json:
        if not _has_gpu():
            return {"needed": 0, "total": 0}
        total = torch.cuda.get_device_properties(0).total_memory  # As in `open`, CUDA starts before the task.
        needed = comfortable_bytes([workload.sketch for workload in outline_workloads(TaskSource(**task))])
        return {"needed": needed, "total": total}

    def interface(self) -> Json:
        return interface(self._judge.workloads)

    def docstrings(self) -> dict[str, str]:
        return docstrings()


def _has_gpu() -> bool:
    return torch.version.cuda is not None and torch.cuda.is_available()


def _preload() -> Callable[[int], None]:
    compiler.preload()
    return runner.serve
