"""The process that traces tasks and runs drafts, since the interpreter takes a process over for good.

It answers JSON lines. A task's `get_inputs` and `get_init_inputs` read its top-level sizes when called.
"""

import json
import linecache
import sys
import traceback

import torch

from kcopilot.core.hardware import TARGETS
from kcopilot.worker.graph import tensor_spec, trace
from kcopilot.worker.triton_private.compiler import CompileOnly, JITFunction
from kcopilot.worker.triton_private.interpreter import Interpreter

TOLERANCES = {"float32": 3e-6, "float16": 2e-3, "bfloat16": 2e-2}


def build(task, sizes, dtype):
    scope = {}
    exec(task, scope)
    scope.update(scope.get("SMALL_SIZES", {}) if sizes is None else sizes)
    torch.manual_seed(0)
    arguments = scope["get_init_inputs"]()
    return scope["Model"](*arguments).to(dtype), arguments, cast(scope["get_inputs"](), dtype)


def cast(values, dtype):
    is_float = [isinstance(value, torch.Tensor) and value.dtype == torch.float32 for value in values]
    return [value.to(dtype) if wanted else value for value, wanted in zip(values, is_float, strict=True)]


def model_new(source):
    # Triton reads a kernel's text back through linecache.
    name = f"draft_{len(linecache.cache)}.py"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), scope := {"__name__": "draft"})
    return scope["ModelNew"]


def flat(result):
    return [leaf for item in result for leaf in flat(item)] if isinstance(result, tuple | list) else [result]


def describe(task, dtype):
    with torch.device("meta"):
        model, _, inputs = build(task, {}, getattr(torch, dtype))
        outputs = flat(model(*inputs))
    return {
        "inputs": list(map(tensor_spec, inputs)),
        "outputs": list(map(tensor_spec, outputs)),
        "graph": trace(model, inputs),
        "bytes_moved": 0,
        "flops": 0,
    }


def compare(task, source, sizes, dtype, elementwise, tolerance):
    """Errors are relative to the largest finite output, or with `elementwise` to each element."""
    model, arguments, inputs = build(task, sizes, getattr(torch, dtype))
    candidate = model_new(source)(*arguments).to(getattr(torch, dtype))
    candidate.load_state_dict(model.state_dict())
    originals = [value.clone() if isinstance(value, torch.Tensor) else value for value in inputs]
    launches = device.launches
    actual = flat(candidate(*inputs))
    assert device.launches > launches, "no kernel ran"
    for before, after in zip(originals, inputs, strict=True):
        if isinstance(before, torch.Tensor):
            torch.testing.assert_close(after, before, rtol=0, atol=0, equal_nan=True)
    for ours, theirs in zip(actual, flat(model(*inputs)), strict=True):
        scale = float(theirs.double().nan_to_num(0, 0, 0).abs().max())
        allowed = (tolerance or TOLERANCES[dtype]) * theirs.is_floating_point()
        rtol, atol = (allowed, 0) if elementwise else (0, allowed * max(scale, 1))
        torch.testing.assert_close(ours, theirs, rtol=rtol, atol=atol, equal_nan=True)
    torch.testing.assert_close(candidate.state_dict(), model.state_dict())


def compile_for_gpu(task, source, dtype):
    """What the real compiler makes of each launch, at full size."""
    kernels, launch = [], JITFunction.run
    JITFunction.run = lambda *args, **kwargs: kernels.append(launch(*args, **kwargs))
    try:
        with torch.device("meta"):
            _, arguments, inputs = build(task, {}, getattr(torch, dtype))
            model_new(source)(*arguments).to(getattr(torch, dtype))(*inputs)
    finally:
        JITFunction.run = launch
    records = [record for (record,) in device.launches[-len(kernels) :]]
    return [
        {"ptx": kernel.asm["ptx"], "ttir": kernel.asm["ttir"], "ttgir": kernel.asm["ttgir"]}
        | {key: record[key] for key in ("name", "registers", "spill_bytes", "shared_bytes", "blocks")}
        for kernel, record in zip(kernels, records, strict=True)
    ]


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    # oneDNN's GELU turns infinity into NaN, unlike PyTorch's own on CPUs and GPUs.
    torch.backends.mkldnn.enabled = False
    device = {"interpret": Interpreter, "compile": CompileOnly}[sys.argv[1]](TARGETS["H100"].model_dump())
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = {"result": globals()[request.pop("do")](**request)}
        except BaseException:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), flush=True)
