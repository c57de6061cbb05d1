"""The process in which one candidate, or one torch.compile baseline, lives and does what the judge asks."""

import contextlib
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn

from . import builder, nsight, streams
from .baseline import compile_references
from .candidate import import_candidate, prepare
from .faults import diagnose
from .guards import Guards
from .integrity import Integrity
from .locking import enrol, gpu_lock
from .outputs import canonical, signature, spot_places
from .passes import run_pass
from .pretend import CudaAs, pretend_cuda_api
from .profiler import profile_kernels
from .protocol import Json, messages, send
from .provenance import Provenance, fingerprint
from .sharing import Arena, synchronise
from .source import TaskSource
from .stopwatch import Stopwatch
from .tasks import Task, reseed, tensors_in
from .triton_private import compiler
from .triton_private.interpreter import Interpreter
from .warmup import start_up, warm_up
from .weights import copy_modes, match

_RUSH_CALLS, _RUSH_SECONDS = 1100, 0.1
_BEHIND_TIMINGS = 10
"""A niceness. Another worker may be timing a candidate whose launches need a core."""


def serve(channel: int) -> None:
    # torch remakes its thread pool at the first use after a fork, and aborts if two threads race for that.
    torch.set_num_threads(1)
    requests = messages(channel)

    @contextlib.contextmanager
    def off_the_gpu() -> Iterator[None]:
        send(channel, {"compiling": True})
        try:
            yield
        finally:
            send(channel, {"compiling": False})
            next(requests)

    runner = Runner(off_the_gpu)
    for request in requests:
        op = request.pop("op")
        try:
            reply = {"result": getattr(runner, op)(**request) or {}}
        except BaseException as error:
            reply = {
                "rejection": diagnose(
                    error, runner.source, loading=op in ("load", "construct", "prepare")
                ).as_json()
            }
        for stream in (sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(ValueError):
                stream.flush()  # type: ignore[union-attr]
        send(channel, reply)


class Runner:
    """Each public method is a request."""

    source = ""
    _model: nn.Module
    _interpreter: Interpreter | None = None
    _replays_graphs = False

    def __init__(self, off_the_gpu: Callable[[], contextlib.AbstractContextManager[None]]) -> None:
        """Inside `off_the_gpu`, the judge lets other workers time their candidates."""
        self._off_the_gpu = off_the_gpu

    def build(self, source: str, task: Json, gpu: Json, device: str) -> Json:
        _limit_host_memory()
        return builder.build(source, TaskSource(**task), gpu, torch.device(device))

    def compile_share(self, source: str, task: Json, gpu: Json, part: int, parts: int) -> None:
        _limit_host_memory()
        os.nice(_BEHIND_TIMINGS)
        builder.compile_share(source, TaskSource(**task), gpu, part, parts)

    def assembly(self, source: str, task: Json, gpu: Json) -> Json:
        _limit_host_memory()
        return {"kernels": builder.assembly(source, TaskSource(**task), gpu)}

    def nsight(self, source: str, task: Json, kernels: list[str], uuid: str) -> Json:
        return nsight.collect(source, TaskSource(**task), kernels, uuid)

    def attach(self, workloads: list[Json], gpu: Json, uuid: str | None, libraries: list[str]) -> None:
        """All that can be done before the candidate is known."""
        sources = [TaskSource(**workload["task"]) for workload in workloads]
        self._uuid = uuid
        self._compiled: list[nn.Module] = []
        self._device = torch.device("cuda" if uuid else "cpu")
        self._outputs: list[torch.Tensor] = []
        self._output_sizes: set[int] = set()
        if uuid is None:
            _limit_host_memory()
            self._interpreter = Interpreter(gpu)
            pretend_cuda_api(gpu)
            CudaAs(self._device).__enter__()  # type: ignore[no-untyped-call]
        else:
            os.environ.setdefault("TORCH_CUDA_ARCH_LIST", f"{gpu['arch'][:-1]}.{gpu['arch'][-1]}")
            enrol(uuid)
            start_up()
            with gpu_lock(uuid, alone=False):
                self._stopwatch = Stopwatch(sources[0].backward)
                warm_up(self._stopwatch, libraries)
            self._notice_graphs()
        self._tasks = [Task(source, self._device) for source in sources]
        self._arenas = [Arena(self._device, workload["arena"]) for workload in workloads]
        self.switch(0)
        self._integrity = Integrity()

    def switch(self, index: int) -> None:
        """Later calls take the inputs of that workload."""
        self.release()
        self._task, self._arena = self._tasks[index], self._arenas[index]
        if self._compiled:
            self._model = self._compiled[index]

    def compile(self, mode: str | None) -> None:
        self._compiled = compile_references([task.spec for task in self._tasks], mode, self._uuid)
        self.switch(0)
        self._integrity = Integrity()

    def load(self, source: str) -> None:
        self.source = source
        if self._uuid:
            compiler.around_builds(self._building)
        self._model_class = import_candidate(source)

    def construct(self, weights: Json) -> Json:
        """Replies with the reference's tensors that it needs, and those that it has no place for."""
        self._model = self._task.build(self._model_class)
        self._integrity.verify()
        copy_modes(self._model, weights["training"])
        self._weights = match(self._model, weights["tensors"])
        differing = [
            name
            for name, tensor in self._weights.items()
            if fingerprint(tensor.detach().contiguous()) != weights["tensors"][name]["fingerprint"]
        ]
        return {"wanted": differing, "unmatched": sorted(set(weights["tensors"]) - set(self._weights))}

    def receive_weight(self, name: str, dtype: str, start: int, count: int) -> None:
        target = self._weights[name].detach()
        flat = target.reshape(-1)
        flat[start : start + count] = self._arena.typed_window(getattr(torch, dtype))[:count]
        target.copy_(flat.view(target.shape))  # Does nothing when reshape gave a view.
        synchronise(self._device)

    def prepare(self) -> None:
        prepare(self._model)

    def call(self, seed: int, watch: bool = False, trace: bool = False, probe: str | None = None) -> Json:
        """One checked call. `watch` guards its allocations; `trace` asks whether its own kernels matter."""
        self.release()
        reseed(seed)
        provenance = self._provenance() if trace else None
        with self._watching(provenance) if watch else contextlib.nullcontext():
            if probe == "late inputs":
                output = streams.call_with_late_inputs(self._forward, self._arena.inputs)
            elif probe == "late streams":
                output = streams.call_with_other_streams_late(self._forward)
            else:
                output = self._forward()
        reply = self._keep(output)
        synchronise(self._device)
        launched = self._interpreter is None or self._interpreter.launches > 0
        contributes = launched and provenance is not None and not provenance.libraries_had(self._outputs)
        return reply | {"contributes": contributes, "graphs": self._replays_graphs}

    def trace_without_graphs(self) -> Json:
        """A replayed graph is opaque, so a second copy of the candidate runs what it would capture."""
        graph = torch.cuda.CUDAGraph
        methods = {name: vars(graph)[name] for name in ("capture_begin", "capture_end", "replay")}
        try:
            for name in methods:
                setattr(graph, name, lambda *_, **__: None)
            with torch.compiler.set_stance("force_eager"):
                model = self._task.build(import_candidate(self.source))
                prepare(model)
            provenance = self._provenance()
            with self._watching(provenance):
                output = run_pass(self._task, model, self._arena.inputs)
            return {"contributes": not provenance.libraries_had(tensors_in(output))}
        finally:
            for name, method in methods.items():
                setattr(graph, name, method)

    def time(self, seed: int, grace_ms: float) -> Json:
        self.release()
        reseed(seed)
        torch.cuda.reset_peak_memory_stats()
        held = torch.cuda.memory_allocated()
        lap = self._stopwatch.time(self._forward, grace_ms)
        peak = torch.cuda.max_memory_allocated() - held
        return self._keep(lap.result) | {"ms": lap.gpu_ms, "host_ms": lap.host_ms, "peak_bytes": peak}

    def burst(self, calls: int, idle: bool = False, grace_ms: float = 0.0) -> Json:
        self.release()
        return self._stopwatch.burst(list if idle else self._forward, calls, grace_ms)

    def rush(self) -> Json:
        """As many unchecked calls as fit in a moment. The interpreter skips their kernels."""
        self.release()
        calls, deadline = 0, time.process_time() + _RUSH_SECONDS
        with self._interpreter.skipping() if self._interpreter else contextlib.nullcontext():
            while calls < _RUSH_CALLS and time.process_time() < deadline:
                self._forward()
                synchronise(self._device)
                calls += 1
        return {"calls": calls}

    def send_output(self, index: int, start: int, count: int) -> None:
        self._outputs[index] = flat = self._outputs[index].reshape(-1)
        self._arena.typed_window(flat.dtype)[:count] = flat[start : start + count]
        synchronise(self._device)

    def send_spots(self, index: int, seed: int) -> None:
        output = self._outputs[index]
        values = output.take(spot_places(output, seed))
        self._arena.typed_window(output.dtype)[: values.numel()] = values
        synchronise(self._device)

    def profile(self) -> Json:
        self.release()
        return {"kernels": profile_kernels(self._forward, self._stopwatch, self.source)}

    def release(self, to_driver: bool = False) -> None:
        self._outputs = []
        if to_driver:
            torch.cuda.empty_cache()

    def _forward(self) -> Any:
        return run_pass(self._task, self._model, self._arena.inputs)

    def _provenance(self) -> Provenance:
        return Provenance(self._device, self._output_sizes, ignored=[arena.window for arena in self._arenas])

    def _keep(self, output: Any) -> Json:
        output = canonical(output)
        self._integrity.verify(output)
        self._outputs = tensors_in(output)
        self._output_sizes = {tensor.numel() for tensor in self._outputs}
        return {"signature": signature(output)}

    @contextlib.contextmanager
    def _watching(self, provenance: Provenance | None) -> Iterator[None]:
        guards = Guards(self._device)
        with torch.compiler.set_stance("force_eager"), guards, provenance or contextlib.nullcontext():
            yield
        synchronise(self._device)
        guards.verify()

    def _building(self) -> contextlib.AbstractContextManager[None]:
        if not torch.cuda.is_current_stream_capturing():
            synchronise(self._device)
        return self._off_the_gpu()

    def _notice_graphs(self) -> None:
        replay = torch.cuda.CUDAGraph.replay

        def noticed(graph: torch.cuda.CUDAGraph) -> None:
            self._replays_graphs = True
            replay(graph)

        torch.cuda.CUDAGraph.replay = noticed  # type: ignore[method-assign, assignment]


def _limit_host_memory() -> None:
    """Without a GPU the candidate's tensors are in the laptop's memory, and may have half of it."""
    page = resource.getpagesize()
    in_use = int(Path("/proc/self/statm").read_text().split()[5]) * page
    limit = in_use + os.sysconf("SC_PHYS_PAGES") * page // 2
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
