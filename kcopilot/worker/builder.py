"""Without a GPU: compiles every launch of one forward pass for the target, and runs none."""

from typing import Any

import torch

from . import cuda_cpp
from .candidate import import_candidate, prepare
from .costs import CostCounter, is_custom, look_inside
from .describe import needs_values, quick_recurrence
from .faults import diagnose
from .pretend import CudaAs, pretend_cuda_api
from .protocol import Json
from .tasks import Task, TaskSource, switch_off_dropout, tensors_in
from .triton_private import compiler


class _CandidateCosts(CostCounter):
    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # On meta tensors a custom operator would run its fake, and its kernel would never be compiled.
        if is_custom(func) and tensors_in((args, kwargs)):
            return look_inside(self, func, "cuda", args, kwargs or {})
        return super().__torch_dispatch__(func, types, args, kwargs)


def build(source: str, task_source: TaskSource, gpu: Json, device: torch.device) -> Json:
    triton_builds, cuda_builds = compiler.CompileOnly(gpu), cuda_cpp.CompileOnly(gpu)
    pretend_cuda_api(gpu)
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
                model(*inputs)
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
