"""The torch.compile baseline: built once, in the background, in a runner of its own."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, cast

import torch
from torch import nn
from torch._dynamo.callback import callback_handler, on_compile_end, on_compile_start

from .child import Child
from .locking import gpu_lock
from .protocol import Rejection
from .reference import Reference
from .tasks import TaskSource

WARM_UP_CALLS = 3


def compile_reference(source: TaskSource, mode: str | None, uuid: str | None) -> nn.Module:
    """Runs in the baseline's runner. The GPU lock is let go while the compiler works on the CPU."""
    from torch._inductor.runtime.benchmarking import benchmarker

    lock = contextlib.ExitStack()
    benchmark = benchmarker.benchmark_gpu

    def take_lock(*_: Any) -> None:
        lock.enter_context(gpu_lock(uuid, alone=False))

    def benchmark_with_lock(*args: Any, **kwargs: Any) -> Any:
        with gpu_lock(uuid, alone=False):
            return benchmark(*args, **kwargs)

    benchmarker.benchmark_gpu = benchmark_with_lock  # type: ignore[method-assign]
    on_compile_start(lambda _: lock.close())
    on_compile_end(take_lock)
    with lock:
        take_lock()
        reference = Reference(source, torch.device("cuda"))
        compiled = torch.compile(reference.model, mode=mode)
        inputs = reference.task.inputs(0)
        for _ in range(WARM_UP_CALLS):
            compiled(*inputs)
        del inputs
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
    callback_handler.clear()
    return cast(nn.Module, compiled)


class Baseline:
    """The judge's side."""

    def __init__(self, start_runner: Callable[[], Child], mode: str | None) -> None:
        self.failure: str | None = None
        self.runner = start_runner()
        self.runner.post("compile", mode=mode)
        self._replies_due = 2

    def ready(self, wait: bool) -> bool:
        with self.guarded():
            while self._replies_due and not self.failure and (wait or self.runner.replied()):
                self.runner.reply()
                self._replies_due -= 1
        return not self._replies_due and not self.failure

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """The baseline's failure is never the candidate's."""
        try:
            yield
        except Rejection as rejection:
            self.failure = f"torch.compile gave no baseline: {rejection.message.partition(chr(10))[0][:200]}"
            self.runner.stop()
