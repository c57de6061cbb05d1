"""Triton's real compiler without a GPU, and what it knows about the kernels that it built."""

import contextlib
import functools
import operator
import os
import re
import subprocess
import tempfile
import threading
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import CompiledKernel
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime import build
from triton.runtime.autotuner import Autotuner
from triton.runtime.cache import triton_key
from triton.runtime.errors import OutOfResources
from triton.runtime.jit import JITFunction

from ..costs import distinct_bytes
from ..protocol import Json
from ..provenance import live
from ..tasks import tensors_in
from .ttir import program_work

MOST_CONFIGS = 8
_GRID_LIMITS = (2**31 - 1, 65535, 65535)


def preload() -> None:
    """Work that every first compile would repeat, such as hashing Triton's own files."""
    triton_key()
    with contextlib.suppress(Exception):
        triton.knobs.nvidia.ptxas  # noqa: B018
        from triton.backends.nvidia.compiler import get_ptxas_version

        get_ptxas_version(90)


def start_driver() -> None:
    triton.runtime.driver.active.get_current_target()


def around_builds(context: Callable[[], contextlib.AbstractContextManager[None]]) -> None:
    """Whenever this thread compiles a kernel or its launcher, it does so inside `context()`."""
    owner, is_inside = (os.getpid(), threading.get_ident()), False

    def wrap(work: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(work)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            nonlocal is_inside
            if is_inside or (os.getpid(), threading.get_ident()) != owner:
                return work(*args, **kwargs)
            with context():
                is_inside = True
                try:
                    return work(*args, **kwargs)
                finally:
                    is_inside = False

        return wrapped

    triton.compiler.compile = wrap(triton.compiler.compile)
    build._build = wrap(build._build)


def bundled_toolkit() -> Path:
    """A folder with CUDA's headers under include/, for machines without the toolkit."""
    return Path(triton.__file__).parent / "backends" / "nvidia"


def spill_bytes_by_kernel() -> dict[str, int]:
    return {
        kernel.name: 4 * kernel.n_spills for kernel in live(CompiledKernel) if hasattr(kernel, "n_spills")
    }


def disassemble(cubin: bytes) -> str:
    listing = _inspect(cubin, triton.knobs.nvidia.nvdisasm.path, "--print-code")
    return listing or "// The nvdisasm that comes with Triton cannot read this binary.\n"


def _inspect(cubin: bytes, *command: str) -> str:
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(cubin)
        file.flush()
        return subprocess.run([*command, file.name], capture_output=True, text=True).stdout


def cubin_resources(cubin: bytes) -> Json:
    report = _inspect(cubin, triton.knobs.nvidia.cuobjdump.path, "-res-usage")
    return {
        "registers": _largest(r"REG:(\d+)", report),
        "spill_bytes": _largest(r"(?:STACK|LOCAL):(\d+)", report),
        "shared_bytes": _largest(r"SHARED:(\d+)", report),
    }


def pretend_driver(gpu: Json) -> None:
    arch = int(gpu["arch"]) if gpu["backend"] == "cuda" else gpu["arch"]
    properties = {
        "multiprocessor_count": gpu["processors"],
        "max_shared_mem": gpu["shared_per_block"],
        "max_num_regs": gpu["registers_per_processor"],
        "warpSize": gpu["warp_size"],
    }
    triton.runtime.driver.set_active(
        types.SimpleNamespace(
            get_current_device=lambda: 0,
            get_current_stream=lambda device: 0,
            get_current_target=lambda: GPUTarget(gpu["backend"], arch, gpu["warp_size"]),
            get_active_torch_device=lambda: torch.device("cuda", 0),
            utils=types.SimpleNamespace(get_device_properties=lambda device: properties),
        )
    )


def use_config(tuner: Any, config: Any, run: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Runs an autotuned kernel with one configuration, which needs no benchmark."""
    configs, tuner.configs = tuner.configs, [config]
    try:
        return run(tuner, *args, **kwargs)
    finally:
        tuner.configs = configs


def usable_configs(tuner: Any, args: Any, kwargs: Any) -> list[Any]:
    tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
    return list(tuner.prune_configs(kwargs))


class CompileOnly:
    """Makes every launch a compilation for `gpu`. Each item of `launches` lists a launch's configurations."""

    def __init__(self, gpu: Json) -> None:
        self.launches: list[list[Json]] = []
        self.errors: list[Exception] = []
        self.kernels: dict[str, tuple[Any, Json]] = {}
        """Each distinct binary, with the compile-time arguments that it was built for."""
        self._gpu = gpu
        self._resources: dict[str, Json] = {}
        self._jit_run, self._tuner_run = JITFunction.run, Autotuner.run
        pretend_driver(gpu)
        # Under Triton's own name, which a TypeError about its arguments gives.
        JITFunction.run = functools.wraps(self._jit_run)(
            lambda function, *args, **kwargs: self._launch(function, args, kwargs)
        )
        Autotuner.run = lambda tuner, *args, **kwargs: self._tune(tuner, args, kwargs)

    def listings(self) -> Iterator[tuple[str, str, str]]:
        """Name, PTX and SASS. Versions of one kernel are named by the arguments in which they differ."""
        for kernel, constants in self.kernels.values():
            versions = [theirs for other, theirs in self.kernels.values() if other.name == kernel.name]
            differing = [
                f"{key}={value}"
                for key, value in constants.items()
                if any(version.get(key) != value for version in versions)
            ]
            name = f"{kernel.name} ({', '.join(differing)})" if differing else kernel.name
            if "cubin" in kernel.asm:
                ptx = re.split(r"\n\s*\.section\s+\.debug", kernel.asm["ptx"])[0]
                yield name, ptx, disassemble(kernel.asm["cubin"])
            else:
                yield name, "", kernel.asm["amdgcn"]

    def _launch(self, function: Any, args: Any, kwargs: Any) -> Any:
        try:
            kernel = self._jit_run(function, *args, **kwargs | {"warmup": True})
            if not kwargs["warmup"]:
                defaults = {p.name: p.default for p in function.params if p.has_default}
                named = defaults | dict(zip(function.arg_names, args, strict=False)) | kwargs
                self.launches.append([self._record(kernel, named)])
                fixed = [p.name for p in function.params if p.is_constexpr] + ["num_warps", "num_stages"]
                self.kernels[kernel.hash] = kernel, {key: str(named[key]) for key in fixed if key in named}
        except Exception as error:
            self.errors.append(error)
            raise
        return kernel

    def _tune(self, tuner: Any, args: Any, kwargs: Any) -> Any:
        first, kernel, failure = len(self.launches), None, None
        for config in usable_configs(tuner, args, kwargs)[:MOST_CONFIGS]:
            try:
                kernel = use_config(tuner, config, self._tuner_run, args, kwargs)
            except (OutOfResources, CompileTimeAssertionFailure) as error:
                failure = error  # The real tuner passes over these too.
        if kernel is None and failure is not None:
            raise failure
        self.launches[first:] = [[launch for (launch,) in self.launches[first:]]]
        return kernel

    def _record(self, kernel: Any, named: Json) -> Json:
        # The compiler checks neither shared memory nor threads nor the grid; only a real launch would.
        threads = kernel.metadata.num_warps * self._gpu["warp_size"]
        if kernel.metadata.shared > self._gpu["shared_per_block"]:
            raise OutOfResources(kernel.metadata.shared, self._gpu["shared_per_block"], "shared memory")
        if threads > 1024:
            raise OutOfResources(threads, 1024, "threads")
        sizes = named["grid"](named) if callable(named["grid"]) else named["grid"]
        grid = [operator.index(sizes[axis]) if axis < len(sizes) else 1 for axis in range(3)]
        for axis, (size, limit) in enumerate(zip(grid, _GRID_LIMITS, strict=True)):
            if size > limit:
                raise ValueError(f"invalid argument: grid axis {axis} is {size}, over the limit of {limit}")
        if kernel.hash not in self._resources:
            self._resources[kernel.hash] = _resources(kernel)
        tensors = tensors_in([getattr(value, "base", value) for value in named.values()])
        return self._resources[kernel.hash] | {
            "name": kernel.name,
            "blocks": grid[0] * grid[1] * grid[2],
            "threads": threads,
            "shared_bytes": kernel.metadata.shared,
            "tensor_bytes": sum(map(distinct_bytes, tensors)),
            "work": program_work(kernel.asm["ttir"], named, grid),
        }


class CompileShare(CompileOnly):
    """Compiles one in `parts` of the distinct kernels that are launched, only to put them in the cache."""

    def __init__(self, gpu: Json, part: int, parts: int) -> None:
        super().__init__(gpu)
        compile_one, numbers = JITFunction._do_compile, dict[tuple[int, Any], int]()

        def compile_ours(function: Any, key: Any, *args: Any) -> Any:
            is_ours = numbers.setdefault((id(function), key), len(numbers)) % parts == part
            return compile_one(function, key, *args) if is_ours else None

        JITFunction._do_compile = compile_ours

    def _launch(self, function: Any, args: Any, kwargs: Any) -> Any:
        return self._jit_run(function, *args, **kwargs | {"warmup": True})


def _resources(kernel: Any) -> Json:
    if "cubin" in kernel.asm:
        return cubin_resources(kernel.asm["cubin"])
    listing = kernel.asm["amdgcn"]
    return {
        "registers": _largest(r"\.vgpr_count:\s+(\d+)", listing),
        "spill_bytes": 4 * (_largest(r"\.vgpr_spill_count:\s+(\d+)", listing) or 0),
    }


def _largest(pattern: str, text: str) -> int | None:
    return max(map(int, re.findall(pattern, text)), default=None)
