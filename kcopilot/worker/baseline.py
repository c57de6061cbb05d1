"""The torch.compile baseline: built once, in the background, in a runner of its own."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, cast

import torch
from torch import nn
from torch._dynamo.callback import callback_handler, on_compile_end, on_compile_start

from .child import Child
from .locking import gpu_lock
from .passes import run_pass
from .protocol import Rejection
from .reference import Reference
from .source import TaskSource

WARM_UP_CALLS = 3


def compile_references(sources: list[TaskSource], mode: str | None, uuid: str | None) -> list[nn.Module]:
    """One for each workload, and specialised to its shapes, which is torch.compile at its best.

    Runs in the baseline's runner. The GPU lock is let go while the compiler works on the CPU.
    """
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
    references: list[Reference] = []
    models = []
    several = len(sources) > 1
    if several:
        # Past this limit it would quietly run eagerly.
        torch._dynamo.config.recompile_limit *= len(sources)
    with lock:
        take_lock()
        for source in sources:
            references.append(reference := Reference(source, torch.device("cuda")))
            if reference is not references[0]:
                reference.share_weights(references[0])
            compiled = cast(
                nn.Module, torch.compile(reference.model, mode=mode, dynamic=False if several else None)
            )
            inputs = reference.task.inputs(0)
            for _ in range(WARM_UP_CALLS):
                run_pass(reference.task, compiled, inputs)
            del inputs
            torch.cuda.synchronize()
            torch.cuda.empty_cache()
            models.append(compiled)
    callback_handler.clear()
    # From here on it runs under the judge's lock, and would wait for ever for one of its own.
    del benchmarker.benchmark_gpu
    return models


class Baseline:
    """The judge's side."""

    def __init__(self, start_runner: Callable[[], Child], mode: str | None) -> None:
        self.failure: str | None = None
        self.runner = start_runner()
        self.runner.post("compile", mode=mode)
        self._replies_due = 2
        self._workload = 0

    def switch(self, workload: int) -> None:
        with self.guarded():
            if workload != self._workload and not self.failure:
                self.runner.ask("switch", index=workload)
                self._workload = workload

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
            why = rejection.message.partition("\n")[0][:200]
            if not rejection.log:  # It raised nothing, so only its last words can say what happened.
                why = f"{why} {' '.join(self.runner.output()[-300:].split())}".strip()
            self.failure = f"torch.compile gave no baseline: {why}"
            self.runner.stop()
