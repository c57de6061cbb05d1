"""Tasks traced by the real tracer, and constructed profiles to go with them. No figure here was measured."""

from functools import cache

import torch
import torch.nn.functional as F
from torch.utils.flop_counter import FlopCounterMode

from kcopilot.core.evaluation import Counters, Evaluation, KernelProfile, Profile, Timing, Verdict
from kcopilot.core.hardware import TARGETS
from kcopilot.core.task import TaskSpec
from kcopilot.worker.graph import tensor_spec, trace

H100 = TARGETS["H100"]


class _Layer(torch.nn.Module):
    def __init__(self, function, weights):
        super().__init__()
        self.function, self.weights = function, torch.nn.ParameterList(weights)

    def forward(self, *inputs):
        return self.function(*inputs, *self.weights)


def describe(function, *shapes, weights=(), arithmetic="fp32"):
    """The spec of `function(*inputs, *weights)`."""
    dtype = torch.float16 if arithmetic == "fp16" else torch.float32
    inputs = [torch.empty(shape, dtype=dtype, device="meta") for shape in shapes]
    model = _Layer(function, [torch.empty(shape, dtype=dtype, device="meta") for shape in weights])
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        output = model(*inputs)
    return TaskSpec(
        inputs=[tensor_spec(tensor) for tensor in inputs],
        outputs=[tensor_spec(output)],
        graph=trace(model, inputs),
        bytes_moved=sum(tensor.nbytes for tensor in [*inputs, *model.weights, output]),
        flops=counter.get_total_flops(),
        arithmetic=arithmetic,
    )


def _attention(q, k, v, mask):
    scores = (q @ k.mT / 8).masked_fill(mask == 0, -torch.inf)
    return (scores.softmax(-1) @ v).transpose(0, 1).contiguous()


def _recurrence(x):
    states = [x[0]]
    for step in x[1:]:
        states.append(0.9 * states[-1] + step)
    return torch.stack(states)


def _linear_relu(m, n, k, arithmetic):
    return describe(lambda x, w: F.linear(x, w).relu(), (m, k), weights=[(n, k)], arithmetic=arithmetic)


_WIDE = (8192, 8192)
_TASKS = {
    "swish": lambda: describe(lambda x: x * x.sigmoid(), _WIDE),
    "half swish": lambda: describe(lambda x: x * x.sigmoid(), _WIDE, arithmetic="fp16"),
    "tiny": lambda: describe(lambda x: x * x.sigmoid(), (64, 64)),
    "softmax": lambda: describe(lambda x: x.softmax(1), (4096, 16384)),
    "layer norm": lambda: describe(lambda x: F.layer_norm(x, [256]), (262144, 256)),
    "channel norm": lambda: describe(lambda x: x / x.norm(dim=1, keepdim=True), (64, 64, 128, 128)),
    "total": lambda: describe(lambda x: x.square().sum(), _WIDE),
    "scan": lambda: describe(lambda x: x.cumsum(1), _WIDE),
    "pool": lambda: describe(lambda x: F.max_pool2d(x.tanh(), 3, 1), (64, 64, 128, 128)),
    "loss": lambda: describe(lambda x, t: F.cross_entropy(x, t.long()), (4096, 32000), (4096,)),
    "transpose": lambda: describe(lambda x: x.t().contiguous() * 2, _WIDE),
    "recurrence": lambda: describe(_recurrence, (12, 4096)),
    "linear": lambda: _linear_relu(4096, 4096, 4096, "fp32"),
    "half linear": lambda: _linear_relu(4096, 4096, 4096, "fp16"),
    "deep linear": lambda: _linear_relu(256, 256, 131072, "fp16"),
    "decode": lambda: _linear_relu(1, 16384, 4096, "fp16"),
    "summed linear": lambda: describe(lambda x, w: (x @ w / 2).sum(1), _WIDE, weights=[_WIDE]),
    "branches": lambda: describe(lambda x, v, w: torch.cat([x @ v, x @ w], 1), _WIDE, weights=[_WIDE] * 2),
    "conv": lambda: describe(
        lambda x, w: F.conv2d(x, w).amin(1), (64, 64, 128, 128), weights=[(128, 64, 3, 3)], arithmetic="tf32"
    ),
    "normalised stem": lambda: describe(
        lambda x, w: F.group_norm(F.conv2d(x, w), 8),
        (64, 3, 224, 224),
        weights=[(64, 3, 3, 3)],
        arithmetic="tf32",
    ),
    "depthwise": lambda: describe(
        lambda x, w: F.conv2d(x, w, groups=64), (16, 64, 512, 512), weights=[(64, 1, 3, 3)], arithmetic="tf32"
    ),
    "two depthwise": lambda: describe(
        lambda x, v, w: F.conv2d(F.conv2d(x, v, groups=64), w, groups=64),
        (16, 64, 512, 512),
        weights=[(64, 1, 3, 1), (64, 1, 1, 3)],
        arithmetic="tf32",
    ),
    "separable": lambda: describe(
        lambda x, v, w: F.conv2d(F.conv2d(x, v, groups=64), w),
        (16, 64, 512, 512),
        weights=[(64, 1, 3, 3), (128, 64, 1, 1)],
        arithmetic="tf32",
    ),
    "attention": lambda: describe(
        _attention, *[(64, 1024, 64)] * 3, weights=[(1024, 1024)], arithmetic="fp16"
    ),
}


@cache
def task(name):
    return _TASKS[name]()


def kernel(name, slowdown, *, own=True, launches=1, counters=None, **resources):
    """A kernel that takes `slowdown` times the task's roofline, by default with ample resources."""
    ample = {"blocks": 8192, "threads": 128, "registers": 32, "spill_bytes": 0, "shared_bytes": 0}
    ample |= {"occupancy_pct": 100, "occupancy_limit": "warps"}
    return KernelProfile(
        name=name,
        own=own,
        launches=launches,
        time_ms=slowdown,
        counters=counters,
        **(ample if own else {}) | resources,
    )


def counters(dram=30, l2=30, l1=30, sm=30, *, occupancy=85, divergent=0, **stalls):
    throughputs = {"dram_pct": dram, "l2_pct": l2, "l1_pct": l1, "sm_pct": sm, "l2_hit_pct": 50}
    return Counters(**throughputs, occupancy_pct=occupancy, divergent_branches_pct=divergent, stalls=stalls)


def evaluation(spec, *kernels, idle=0.0, source="measured"):
    """A correct candidate. `idle`, like the kernels' times, is in rooflines."""
    roofline_ms = max(
        spec.bytes_moved / H100.bandwidth_gbs / 1e6, spec.flops / H100.tflops[spec.arithmetic] / 1e9
    )
    call_ms = (sum(each.time_ms for each in kernels) + idle) * roofline_ms
    times = {"candidate_ms": call_ms, "eager_ms": 2 * call_ms, "speedup": 2}
    return Evaluation(
        verdict=Verdict.CORRECT,
        message="",
        timing=Timing(source=source, gpu=H100.name, precision="as-written", **times),
        profile=Profile(
            source=source,
            kernels=[each.model_copy(update={"time_ms": each.time_ms * roofline_ms}) for each in kernels],
            bandwidth_gbs=spec.bytes_moved / call_ms / 1e6,
            roofline_ms=roofline_ms,
        ),
    )
