"""The process that traces tasks and runs drafts, since the interpreter takes a process over for good.

It answers JSON lines. A task's `get_inputs` and `get_init_inputs` read its top-level sizes when called.
"""

import json
import linecache
import sys
import traceback

import torch
from torch.utils._pytree import tree_leaves

from kcopilot.core.hardware import TARGETS
from kcopilot.worker import describe as description
from kcopilot.worker.graph import tensor_spec, trace
from kcopilot.worker.outputs import canonical
from kcopilot.worker.source import TaskSource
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


def keywords_of(task, sizes):
    exec(task, scope := {})
    scope.update(sizes or {})
    return scope.get("get_keyword_inputs", dict)()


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
    return [leaf for leaf in tree_leaves(canonical(result)) if leaf is not None]


def describe(task, dtype, sizes):
    with torch.device("meta"):
        model, _, inputs = build(task, sizes, getattr(torch, dtype))
        keywords = keywords_of(task, sizes)
        outputs = flat(model(*inputs, **keywords))
    return {
        "inputs": list(map(tensor_spec, inputs)),
        "outputs": list(map(tensor_spec, outputs)),
        "graph": trace(model, inputs, keywords),
        "keyword_inputs": {name: tensor_spec(value) for name, value in keywords.items()},
        "bytes_moved": 0,
        "flops": 0,
    }


def compare(task, source, sizes, dtype, elementwise, tolerance):
    """Errors are relative to the largest finite output, or with `elementwise` to each element."""
    model, arguments, inputs = build(task, sizes, getattr(torch, dtype))
    candidate = model_new(source)(*arguments).to(getattr(torch, dtype))
    candidate.load_state_dict(model.state_dict())
    originals = [value.clone() if isinstance(value, torch.Tensor) else value for value in inputs]
    launches, keywords = device.launches, keywords_of(task, sizes)
    actual = flat(candidate(*inputs, **keywords))
    assert device.launches > launches, "no kernel ran"
    for before, after in zip(originals, inputs, strict=True):
        if isinstance(before, torch.Tensor):
            torch.testing.assert_close(after, before, rtol=0, atol=0, equal_nan=True)
    for ours, theirs in zip(actual, flat(model(*inputs, **keywords)), strict=True):
        scale = float(theirs.double().nan_to_num(0, 0, 0).abs().max())
        allowed = (tolerance or TOLERANCES[dtype]) * theirs.is_floating_point()
        rtol, atol = (allowed, 0) if elementwise else (0, allowed * max(scale, 1))
        torch.testing.assert_close(ours, theirs, rtol=rtol, atol=atol, equal_nan=True)
    torch.testing.assert_close(candidate.state_dict(), model.state_dict())


def describe_backward(task, precision):
    return description.describe(description.outline(TaskSource(task, backward=True, precision=precision)))


@torch.enable_grad()
def compare_backward(task, source, sizes, dtype):
    """Outputs and gradients, against the task in float64."""
    model, arguments, inputs = build(task, sizes, getattr(torch, dtype))
    for weight in model.parameters():
        weight.data.normal_(std=weight[0].numel() ** -0.5 if weight.dim() > 1 else 1)
    candidate = model_new(source)(*arguments).to(getattr(torch, dtype))
    candidate.load_state_dict(model.state_dict())
    results, incoming = [], None
    for module, working in ((candidate, getattr(torch, dtype)), (model.double(), torch.float64)):
        given = [x.detach().to(working).requires_grad_() if is_float(x) else x for x in inputs]
        outputs = flat(module(*given))
        live = [output for output in outputs if output.requires_grad]
        incoming = incoming or [torch.randn_like(output) for output in live]
        sources = [*filter(is_float, given), *module.parameters()]
        gradients = torch.autograd.grad(live, sources, [g.to(working) for g in incoming], allow_unused=True)
        results.append([*outputs, *gradients])
    for ours, theirs in zip(*results, strict=True):
        assert (ours is None) == (theirs is None)
        if ours is not None:
            allowed = 10 * TOLERANCES[dtype] if dtype == "float32" else TOLERANCES[dtype]
            scale = max(float(theirs.detach().double().abs().max()), 1)
            torch.testing.assert_close(ours.double(), theirs.double(), rtol=0, atol=allowed * scale)


def is_float(value):
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def count_launches(task, source, sizes):
    model, arguments, inputs = build(task, sizes, torch.float32)
    candidate, counts = model_new(source)(*arguments), []
    for is_new in (True, False, True):
        if is_new:
            for weight in model.parameters():
                weight.normal_()
            candidate.load_state_dict(model.state_dict())
        before = device.launches
        torch.testing.assert_close(candidate(*inputs), model(*inputs), rtol=1e-4, atol=1e-3)
        counts.append(device.launches - before)
    return counts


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
        | {key: record[key] for key in ("name", "registers", "spill_bytes", "shared_bytes", "blocks", "work")}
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
