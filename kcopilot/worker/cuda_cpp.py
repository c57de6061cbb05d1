"""CUDA C++ candidates, which go through PyTorch's NVRTC binding or `load_inline`."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

import torch
from torch.cuda import _utils as nvrtc
from torch.utils import cpp_extension

from .faults import NeedsGpu
from .protocol import Json
from .provenance import live
from .sharing import driver
from .triton_private.compiler import bundled_toolkit, cubin_resources, disassemble

_LOCAL_SIZE_BYTES = 3
_SHARED_WITHOUT_ASKING = 48 * 1024


def find_headers() -> None:
    """The binding insists on a CUDA toolkit, but needs only its headers, and Triton ships those."""
    toolkit = cpp_extension.CUDA_HOME
    if toolkit is None or not Path(toolkit, "include", "cuda_fp16.h").exists():
        cpp_extension.CUDA_HOME = str(bundled_toolkit())


def warm_up() -> None:
    torch.cuda._compile_kernel('extern "C" __global__ void nothing() {}', "nothing")


def keep_line_numbers() -> None:
    cpp_extension.COMMON_NVCC_FLAGS.append("-lineinfo")


def spill_bytes_by_kernel() -> dict[str, int]:
    spills = {}
    for kernel in live(nvrtc._CudaKernel):
        name, size = ctypes.c_char_p(), ctypes.c_int()
        driver("cuFuncGetName", ctypes.byref(name), kernel.func)
        driver("cuFuncGetAttribute", ctypes.byref(size), _LOCAL_SIZE_BYTES, kernel.func)
        spills[(name.value or b"").decode()] = size.value
    return spills


class CompileOnly:
    """Builds NVRTC kernels for `gpu` and notes their launches."""

    def __init__(self, gpu: Json) -> None:
        self.launches: list[Json] = []
        self._gpu = gpu
        self._built: dict[bytes, tuple[str, Callable[[], Any]]] = {}
        torch.cuda._compile_kernel = self._compile
        cpp_extension.load_inline = cpp_extension.load = _refuse_extension

    def listings(self) -> Iterator[tuple[str, str, str]]:
        """Name, PTX and SASS."""
        for cubin, (name, compile_again) in self._built.items():
            yield name, _ptx_from(compile_again), disassemble(cubin)

    def _compile(
        self, kernel_source: str, kernel_name: str, compute_capability: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        if torch.version.cuda is None or self._gpu["backend"] != "cuda":
            raise NeedsGpu(
                "CUDA C++ is not even compiled here, which takes a CUDA build of torch and an NVIDIA target"
            )
        arch = compute_capability or self._gpu["arch"]
        run_nvrtc = functools.partial(nvrtc._nvrtc_compile, kernel_source, kernel_name, arch, *args, **kwargs)
        cubin, _ = run_nvrtc()
        self._built[cubin] = kernel_name, run_nvrtc
        return _UnlaunchedKernel({"name": kernel_name, **cubin_resources(cubin)}, self.launches, self._gpu)


def _ptx_from(run_nvrtc: Callable[[], Any]) -> str:
    """The binding fetches only the binary. NVRTC hands out the PTX through calls of the same form."""
    library = nvrtc._get_gpu_rtc_library()
    with (
        mock.patch.multiple(
            library, nvrtcGetCUBIN=library.nvrtcGetPTX, nvrtcGetCUBINSize=library.nvrtcGetPTXSize
        ),
        mock.patch.object(nvrtc, "_get_gpu_rtc_library", lambda: library),
    ):
        return bytes(run_nvrtc()[0]).rstrip(b"\0").decode(errors="replace")


class _UnlaunchedKernel:
    """Refuses what the real binding would refuse, in its words."""

    def __init__(self, resources: Json, launches: list[Json], gpu: Json) -> None:
        self._resources, self._launches, self._gpu = resources, launches, gpu
        self._allowed_shared = _SHARED_WITHOUT_ASKING - 1

    def __call__(
        self,
        grid: Any = (1, 1, 1),
        block: Any = (1, 1, 1),
        args: Any = None,
        shared_mem: int = 0,
        stream: Any = None,
    ) -> None:
        for argument in args or []:
            if not isinstance(argument, torch.Tensor | int | float):
                raise TypeError(f"Unsupported argument type: {type(argument)}")
        if shared_mem > self._allowed_shared:
            raise RuntimeError(
                f"Kernel requires {shared_mem} bytes of shared memory (>= 48KB), but not configured. "
                "Call kernel.set_shared_memory_config(shared_mem) after compilation."
            )
        blocks, threads = (sizes[0] * sizes[1] * sizes[2] for sizes in (grid, block))
        if threads > 1024 or max(grid[1:]) > 65535:
            raise RuntimeError(f"CUDA error: invalid argument (grid {grid}, block {block})")
        shared = (self._resources["shared_bytes"] or 0) + shared_mem
        self._launches.append(
            self._resources | {"blocks": blocks, "threads": threads, "shared_bytes": shared}
        )

    def set_shared_memory_config(self, shared_mem_bytes: int) -> None:
        if shared_mem_bytes > (limit := self._gpu["shared_per_block"]):
            raise RuntimeError(
                f"Requested shared memory ({shared_mem_bytes} bytes) exceeds device limit ({limit} bytes)"
            )
        self._allowed_shared = max(self._allowed_shared, shared_mem_bytes)


def _refuse_extension(*_: Any, **__: Any) -> NoReturn:
    raise NeedsGpu("it builds a C++ extension, which is not compiled here either")
