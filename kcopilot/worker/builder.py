"""Without a GPU: compiles every launch of one forward pass for the target, and runs none."""

import torch

from . import cuda_cpp
from .candidate import load_candidate, prepare
from .costs import CostCounter
from .describe import needs_values
from .faults import diagnose
from .pretend import CudaAs, pretend_cuda_api
from .protocol import Json
from .tasks import Task, TaskSource, switch_off_dropout
from .triton_private import compiler


def build(source: str, task_source: TaskSource, gpu: Json, device: torch.device) -> Json:
    triton_builds, cuda_builds = compiler.CompileOnly(gpu), cuda_cpp.CompileOnly(gpu)
    pretend_cuda_api(gpu)
    library, loading = CostCounter(), True
    try:
        with CudaAs(device):
            task = Task(task_source, device)
            model = load_candidate(source, task)
            switch_off_dropout(model)
            prepare(model)
            inputs, loading = task.inputs(0), False
            triton_builds.launches.clear()
            with library:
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
