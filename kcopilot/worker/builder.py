"""Compiles every launch of one call for the target, and runs none. It needs no GPU."""

import itertools
from typing import Any

import torch

from . import cuda_cpp
from .candidate import import_candidate, prepare
from .costs import CostCounter, is_custom, look_inside
from .describe import needs_values, quick_recurrence
from .faults import diagnose
from .passes import run_pass
from .pretend import CudaAs, pretend_cuda_api
from .protocol import Json, Rejection
from .source import TaskSource
from .tasks import Task, switch_off_dropout, tensors_in
from .triton_private import compiler

MOST_LISTINGS, LISTING_LIMIT = 16, 128 * 1024


class _CandidateCosts(CostCounter):
    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # On meta tensors a custom operator would run its fake, and its kernel would never be compiled.
        if is_custom(func) and tensors_in((args, kwargs)):
            return look_inside(self, func, "cuda", args, kwargs or {})
        return super().__torch_dispatch__(func, types, args, kwargs)


def build(source: str, task_source: TaskSource, gpu: Json, device: torch.device) -> Json:
    return _compile(source, task_source, device, *_compilers(gpu))


def compile_share(source: str, task_source: TaskSource, gpu: Json, part: int, parts: int) -> None:
    share = compiler.CompileShare(gpu, part, parts)
    _compile(source, task_source, torch.device("meta"), *_compilers(gpu, share))


def assembly(source: str, task_source: TaskSource, gpu: Json) -> list[Json]:
    """The fields of `core.evaluation.KernelCode` for each kernel, and each configuration of a tuned one."""
    triton_builds, cuda_builds = _compilers(gpu)
    try:
        _compile(source, task_source, torch.device("meta"), triton_builds, cuda_builds)
    except Rejection:
        # What was built before a later failure, or before a stream was asked for, is still worth reading.
        if not (triton_builds.kernels or cuda_builds.launches):
            raise
    listings = itertools.chain(triton_builds.listings(), cuda_builds.listings())
    return [
        {"name": name, "ptx": _capped(ptx), "sass": _capped(sass)}
        for name, ptx, sass in itertools.islice(listings, MOST_LISTINGS)
    ]


def _capped(listing: str) -> str:
    if len(listing) <= LISTING_LIMIT:
        return listing
    kept = listing[:LISTING_LIMIT].rpartition("\n")[0]
    return f"{kept}\n// {len(listing[len(kept) + 1 :].splitlines()):,} more lines were cut.\n"


def _compilers(
    gpu: Json, triton_builds: compiler.CompileOnly | None = None
) -> tuple[compiler.CompileOnly, cuda_cpp.CompileOnly]:
    compilers = triton_builds or compiler.CompileOnly(gpu), cuda_cpp.CompileOnly(gpu)
    pretend_cuda_api(gpu)
    return compilers


def _compile(
    source: str,
    task_source: TaskSource,
    device: torch.device,
    triton_builds: compiler.CompileOnly,
    cuda_builds: cuda_cpp.CompileOnly,
) -> Json:
    library, loading = _CandidateCosts(), True
    try:
        with CudaAs(device):
            task = Task(task_source, device)
            model = task.build(import_candidate(source))
            switch_off_dropout(model)
            prepare(model)
            inputs, loading = task.inputs(0), False
            triton_builds.launches.clear()
            with quick_recurrence(), library:
                run_pass(task, model, inputs)
    except BaseException as error:
        if device.type == "meta" and needs_values(error) and error not in triton_builds.errors:
            return {"needs_values": True}
        raise diagnose(error, source, loading) from None
    swallowed = [] if triton_builds.launches else triton_builds.errors[:1]
    return {
        "launches": triton_builds.launches,
        "cuda_launches": cuda_builds.launches,
        "library_calls": library.calls,
        "swallowed": [diagnose(error, source, False).message for error in swallowed],
    }
