"""The subprocess behind `compiler_errors`: reads FOLDER/sources.json, writes FOLDER/errors.jsonl."""

import contextlib
import importlib.util
import json
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import torch
import torch.cuda._utils as nvrtc_binding
import torch.utils.cpp_extension
import triton
from triton.backends.compiler import GPUTarget

H100_SHARED_BYTES = 232448
launches = []


class TritonDriver:
    """Loads and launches nothing, so that everything before the launch is Triton's own code."""

    utils = SimpleNamespace(
        get_device_properties=lambda device: {"max_shared_mem": H100_SHARED_BYTES},
        # module, function, registers, spills, most threads
        load_binary=lambda *arguments: (0, 0, 0, 0, 1024),
        unload_module=lambda module: None,
    )

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)

    def launcher_cls(self, source, metadata):
        return lambda *arguments: launches.append(metadata.name)

    def get_benchmarker(self):
        def benchmark(call, quantiles):
            call()
            return [1.0] * len(quantiles)

        return benchmark


class CudaKernel(nvrtc_binding._CudaKernel):
    def __call__(self, grid=(1, 1, 1), block=(1, 1, 1), args=None, shared_mem=0, stream=None):
        # The binding refuses meta tensors; it checks all other arguments as it would on a GPU.
        args = [0 if isinstance(argument, torch.Tensor) else argument for argument in args or []]
        super().__call__(grid, block, args, shared_mem, SimpleNamespace(_as_parameter_=None))
        launches.append(self.func)


def compile_cuda(kernel_source, kernel_name, compute_capability=None, *arguments, **options):
    nvrtc_binding._nvrtc_compile(
        kernel_source, kernel_name, compute_capability or "90", *arguments, **options
    )
    return CudaKernel(kernel_name, None)


def replace_drivers():
    triton.runtime.driver.set_active(TritonDriver())
    torch.cuda._compile_kernel = compile_cuda
    torch.cuda.get_device_properties = lambda device=None: SimpleNamespace(
        shared_memory_per_block_optin=H100_SHARED_BYTES, multi_processor_count=132
    )
    nvrtc_binding._get_gpu_runtime_library = lambda: SimpleNamespace(
        cuLaunchKernel=lambda *arguments: 0, cuFuncSetAttribute=lambda *arguments: 0
    )
    # With no toolkit installed, Triton's copy of the CUDA headers stands in for CUDA_HOME's.
    headers = Path(triton.__file__).parent / "backends" / "nvidia" / "include"
    torch_headers = torch.utils.cpp_extension.include_paths()
    torch.utils.cpp_extension.include_paths = lambda *arguments: [*torch_headers, str(headers)]


@contextlib.contextmanager
def captured_stderr():
    """MLIR writes its diagnostics to the descriptor, not to `sys.stderr`."""
    original = os.dup(2)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        os.dup2(log.fileno(), 2)
        try:
            yield log
        finally:
            os.dup2(original, 2)
            os.close(original)


def run(path):
    spec = importlib.util.spec_from_file_location(path.parent.name, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with torch.device("meta"), torch.no_grad():
        spec.loader.exec_module(module)
        if hasattr(module, "ModelNew"):
            inputs = module.get_inputs() if hasattr(module, "get_inputs") else [torch.empty(64, 1000)]
            module.ModelNew()(*inputs)


def error_of(path):
    launches.clear()
    with captured_stderr() as log:
        try:
            run(path)
        except Exception as outermost:
            error, parts = outermost, []
            while error is not None:
                parts.append(f"{type(error).__name__}: {error}")
                error = error.__cause__
            log.seek(0)
            return "\n".join([*parts, log.read()]).strip().replace(f"{path.parent}{os.sep}", "")
    return None if launches else "The snippet launched no kernel."


def main(folder):
    replace_drivers()
    with (folder / "errors.jsonl").open("w") as results:
        for number, source in enumerate(json.loads((folder / "sources.json").read_text())):
            path = folder / f"snippet{number}" / "kernel.py"
            path.parent.mkdir()
            path.write_text(source, encoding="utf-8")
            print(json.dumps(error_of(path)), file=results, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
