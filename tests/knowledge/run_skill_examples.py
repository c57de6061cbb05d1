"""Builds or runs every skill's example, and prints {skill: what went wrong, or null} as JSON.

    python -m tests.knowledge.run_skill_examples compile|interpret|gpu

`interpret` needs TRITON_INTERPRET=1. Triton reads that as it is imported, so each mode is its own process.
"""

import json
import linecache
import re
import sys
import traceback

import torch
import triton
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.autotuner import Autotuner

from tests.knowledge.skill_cases import cases
from tests.knowledge.skill_files import SKILLS


class Hopper:
    """Stands in for the driver, so that Triton compiles for sm_90."""

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return triton.backends.compiler.GPUTarget("cuda", 90, 32)


def execute(name, case, device="cpu"):
    """Runs a Python example and returns its `y`."""
    source, filename = SKILLS[name].example, f"<{name}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)  # For @jit.
    names = {"__name__": "example", "torch": torch, "F": torch.nn.functional, "triton": triton, "tl": tl}
    names |= values_on(device, case)
    exec(compile(source, filename, "exec"), names)
    return names["y"]


def values_on(device, case):
    poisoned = torch.full(case.expected.shape, torch.nan, dtype=case.expected.dtype)
    values = case.values | {"y": poisoned}
    return {key: value.to(device) if torch.is_tensor(value) else value for key, value in values.items()}


def compare(y, expected):
    tolerance = 2e-3 if expected.dtype == torch.float16 else 2e-5
    scale = expected.abs().max().item()
    torch.testing.assert_close(y.cpu().float(), expected.float(), rtol=0, atol=tolerance * scale)


def triton_ptx(name, case):
    built = []

    def build_only(kernel, *args, grid, warmup, **kwargs):
        built.append(launch(kernel, *args, grid=grid, warmup=True, **kwargs))

    launch, triton.JITFunction.run = triton.JITFunction.run, build_only
    try:
        execute(name, case)
    finally:
        triton.JITFunction.run = launch
    assert built or "@triton.jit" not in SKILLS[name].example, "the kernel is never launched"
    return "".join(kernel.asm["ptx"] for kernel in built)


def cuda_ptx(name):
    from cuda.bindings import nvrtc

    def fetch(size_of, read):
        buffer = b" " * size_of(program)[1]
        read(program, buffer)
        return buffer.decode().rstrip("\0")

    _, program = nvrtc.nvrtcCreateProgram(SKILLS[name].example.encode(), b"example.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, 2, [b"-arch=sm_90", b"--ptxas-options=-v"])
    log = fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS and "warning" not in log, log
    assert not re.search(r"[1-9]\d* bytes stack frame", log), f"an array went to local memory: {log}"
    return fetch(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)


def cuda_result(name, case):
    source, values = SKILLS[name].example, values_on("cuda", case)
    kernel, parameters = re.search(r"(\w+)\(([^()]*)\) \{", source).groups()
    torch.cuda._compile_kernel(source, kernel)(
        grid=(*case.grid, 1, 1)[:3],
        block=(*case.block, 1, 1)[:3],
        args=[values[parameter.split()[-1]] for parameter in parameters.split(",")],
    )
    return values["y"]


def check(mode, name, case):
    is_cuda = SKILLS[name].fence == "cuda"
    if mode == "compile":
        ptx = cuda_ptx(name) if is_cuda else triton_ptx(name, case)
        assert case.ptx in ptx, f"no {case.ptx} in the PTX"
    elif mode == "gpu":
        compare(cuda_result(name, case) if is_cuda else execute(name, case, "cuda"), case.expected)
    else:
        compare(execute(name, case), case.expected)


def allow_run_time_loop_bounds():
    """Triton 3.6's interpreter turns a tensor into an index in a way that NumPy 2.4 refuses."""
    patch = interpreter._patch_lang_tensor

    def patch_and_mend(tensor, scope):
        patch(tensor, scope)
        scope.set_attr(tensor, "__index__", lambda self: int(self.handle.data.item()))

    interpreter._patch_lang_tensor = patch_and_mend


def run_every_configuration(tuner, *args, **kwargs):
    for config in tuner.configs:
        tuner.fn.run(*args, **kwargs, **config.all_kwargs())


def main(mode):
    if mode == "compile":
        triton.runtime.driver.set_active(Hopper())
    if mode == "interpret":
        allow_run_time_loop_bounds()
    if mode != "gpu":
        Autotuner.run = run_every_configuration
    problems = {}
    for name, case in cases().items():
        if mode == "interpret" and SKILLS[name].fence == "cuda":
            continue
        try:
            check(mode, name, case)
            problems[name] = None
        except Exception:
            problems[name] = traceback.format_exc()
    print(json.dumps(problems))


if __name__ == "__main__":
    main(sys.argv[1])
