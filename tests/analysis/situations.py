"""Where sessions really find themselves: each with its state, and the skills that are written for it."""

from functools import cache
from typing import NamedTuple

from kcopilot.analysis.diagnosis import diagnose
from tests.analysis.workloads import H100, counters, evaluation, kernel, task
from tests.knowledge.skill_files import candidate

NAIVE_MATMUL = '''SOURCE = """
extern "C" __global__ void naive(const float* a, const float* b, float* y, int N, int K) {
    int n = blockIdx.x * blockDim.x + threadIdx.x, m = blockIdx.y;
    float total = 0;
    for (int k = 0; k < K; ++k) total += a[m * K + k] * b[k * N + n];
    y[m * N + n] = total;
}"""
'''
NAIVE_GELU = '''SOURCE = """
extern "C" __global__ void naive(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (x[i] > 5) y[i] = x[i];
    else y[i] = 0.5 * x[i] * (1 + erf(x[i] / 1.41421356));
}"""
'''
TREE_SUM = '''SOURCE = """
extern "C" __global__ void tree(const float* x, float* y) {
    __shared__ float part[256];
    part[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        if (2 * step * threadIdx.x < 256) part[2 * step * threadIdx.x] += part[2 * step * threadIdx.x + step];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = part[0];
}"""
'''


class Situation(NamedTuple):
    task: str
    state: str
    skills: str = ""
    source: str | None = None
    kernels: tuple = ()
    idle: float = 0.0


def _fresh(name, skills):
    return Situation(name, "no_kernel_yet", skills)


def _library(name, slowdown, **details):
    return kernel(name, slowdown, own=False, **details)


SITUATIONS = {
    "fresh pointwise chain": _fresh("swish", "fuse-pointwise"),
    "fresh strided norm": _fresh("channel norm", "fuse-reduction coalesce-access"),
    "fresh scan": _fresh("scan", "chunked-scan"),
    "fresh pool": _fresh("pool", "unroll-window pool-before-activation"),
    "fresh loss": _fresh("loss", "gather-before-softmax"),
    "fresh transpose": _fresh("transpose", "tiled-transpose"),
    "fresh fp32 layer": _fresh("linear", "epilogue-fusion split-precision"),
    "fresh fp16 layer": _fresh("half linear", "tensor-core-dot"),
    "fresh decoding step": _fresh("decode", "skinny-product"),
    "fresh summed layer": _fresh("summed linear", "sum-before-product fold-into-weights"),
    "fresh branches": _fresh("branches", "merge-sibling-products write-into-concat"),
    "fresh convolution": _fresh("conv", "channels-last"),
    "fresh normalised stem": _fresh("normalised stem", "recompute-for-a-norm"),
    "fresh depthwise convolution": _fresh("depthwise", "unroll-window"),
    "two fresh depthwise convolutions": _fresh("two depthwise", "unroll-window"),
    "fresh separable convolution": _fresh("separable", "unroll-window channels-last implicit-gemm-conv"),
    "fresh attention": _fresh(
        "attention", "flash-attention library-attention skip-masked-work precompute-from-weights"
    ),
    "streaming at the roofline": Situation(
        "swish", "bandwidth_saturated", "cache-hints drop-masks tune-block-size tune-warps",
        candidate("fuse-pointwise"), [kernel("bias_silu", 1.1)],
    ),
    "short rows, one to a program": Situation(
        "layer norm", "memory_latency", "rows-per-program persistent-kernel prove-alignment autotune",
        candidate("row-in-registers"), [kernel("standardise", 2.5, blocks=262144)],
    ),
    "a softmax in several passes": Situation(
        "softmax", "poor_caching", "row-in-registers online-softmax",
        candidate("shorten-live-ranges"), [kernel("l2_normalise", 2)],
    ),
    "a norm that counters show rereading": Situation(
        "layer norm", "poor_caching", "one-pass-variance",
        candidate("shorten-live-ranges"), [kernel("l2_normalise", 2, counters=counters(dram=88))],
    ),
    "one program for a whole tensor": Situation(
        "total", "low_parallelism", "split-reduction",
        candidate("peel-edges"), [kernel("row_abs_sums", 90, blocks=1)],
    ),
    "contended atomics": Situation(
        "total", "memory_latency", "fewer-atomics pipeline-stages",
        candidate("fewer-atomics"), [kernel("sum_squares", 3, counters=counters(long_scoreboard=0.7))],
    ),
    "a spilling window": Situation(
        "pool", "register_limited", "shorten-live-ranges limit-unrolling",
        candidate("unroll-window"), [kernel("max_pool", 4, registers=255, spill_bytes=900)],
    ),
    "just over a register step": Situation(
        "softmax", "mixed_latency_occupancy", "cap-registers",
        candidate("row-in-registers"),
        [kernel("standardise", 2, registers=72, threads=512, occupancy_pct=25, occupancy_limit="registers")],
    ),
    "busy with indices and exponentials": Situation(
        "half swish", "instruction_mix", "cheaper-indexing cheaper-transcendentals",
        candidate("fuse-pointwise"), [kernel("bias_silu", 2, counters=counters(dram=45, sm=85))],
    ),
    "busy with masks and divisions": Situation(
        "layer norm", "instruction_mix", "peel-edges hoist-invariants",
        candidate("one-pass-variance"), [kernel("variance", 2, counters=counters(dram=45, sm=85))],
    ),
    "copies around the kernel": Situation(
        "swish", "wasted_work", "avoid-copies",
        candidate("fuse-pointwise", forward="x.float()"),
        [kernel("bias_silu", 1.1), _library("elementwise_kernel", 2, launches=2)],
    ),
    "a library convolution and an epilogue": Situation(
        "conv", "mixed_memory_compute", "implicit-gemm-conv",
        candidate("tune-warps"), [_library("sm90_xmma_fprop_implicit_gemm", 2.5), kernel("row_max", 0.7)],
    ),
    "a convolution that waits for the tensor cores": Situation(
        "conv", "mixed_memory_compute", "scaled-float16",
        candidate("implicit-gemm-conv"), [kernel("conv_min", 3, counters=counters(sm=45, barrier=0.5))],
    ),
    "a library product at its peak": Situation(
        "linear", "compute_saturated", "split-precision",
        candidate("epilogue-fusion"), [_library("cutlass_80_simt_sgemm", 1.3), kernel("bias_relu_", 0.02)],
    ),
    "a split product at its peak": Situation(
        "linear", "compute_saturated", "int8-corrections",
        candidate("split-precision"), [kernel("linear", 0.3, counters=counters(sm=85))],
    ),
    "a plain tiled product": Situation(
        "half linear", "mixed_memory_compute", "grouped-tile-order tma-loads library-product",
        candidate("tensor-core-dot"),
        [kernel("matmul_relu", 3, registers=168, occupancy_pct=19, occupancy_limit="registers")],
    ),
    "a product of few tiles": Situation(
        "deep linear", "low_parallelism", "split-k",
        candidate("tensor-core-dot"), [kernel("matmul_relu", 9, blocks=16)],
    ),
    "deep stages in a reduction": Situation(
        "softmax", "shared_memory_limited", "shrink-shared-memory",
        candidate("pipeline-stages"),
        [kernel("row_sums", 2, shared_bytes=131072, occupancy_pct=6, occupancy_limit="shared memory")],
    ),
    "a launch for each time step": Situation(
        "recurrence", "api_overhead", "loop-in-kernel cuda-graphs",
        candidate("fuse-pointwise", forward="for step in x: pass"),
        [kernel("bias_silu", 200, launches=12, blocks=4)], idle=1000,
    ),
    "a scalar read back": Situation(
        "swish", "host_transfers", "remove-host-sync",
        candidate("fuse-pointwise", forward="x.max().item()"),
        [kernel("bias_silu", 1.1), _library("Memcpy DtoH (Device -> Pageable)", 0.02)], idle=2,
    ),
    "three different troubles": Situation(
        "softmax", "mixed_kernels", "fuse-reduction",
        candidate("tune-warps", "peel-edges"),
        [kernel("row_max", 2, blocks=8), kernel("row_abs_sums", 2, spill_bytes=512), _library("div", 2)],
    ),
    "a naive CUDA product": Situation(
        "linear", "poor_caching", "shared-memory-tiling register-blocking",
        NAIVE_MATMUL, [kernel("naive", 15)],
    ),
    "half precision on the ordinary cores": Situation(
        "half linear", "instruction_mix", "warp-mma",
        candidate("shared-memory-tiling"), [kernel("matmul", 100, shared_bytes=2048)],
    ),
    "a depthwise window that nearly streams": Situation(
        "depthwise", "memory_latency", "prove-alignment",
        candidate("unroll-window"), [kernel("max_pool", 1.3)],
    ),
    "tiles that arrive late": Situation(
        "linear", "memory_latency", "async-copy", candidate("shared-memory-tiling"),
        [kernel("matmul", 8, shared_bytes=2048, counters=counters(long_scoreboard=0.5))],
    ),
    "a CUDA window read tap by tap": Situation(
        "pool", "poor_caching", "stencil-tile",
        candidate("warp-shuffle-reduction"), [kernel("row_sums", 3, counters=counters(l1=90))],
    ),
    "scalar CUDA loads": Situation(
        "half swish", "memory_latency", "vector-loads loads-in-flight packed-half-math",
        candidate("cap-registers"), [kernel("softplus", 1.8)],
    ),
    "stray doubles": Situation("swish", "instruction_mix", "stay-in-fp32", NAIVE_GELU, [kernel("naive", 3)]),
    "a data-dependent branch": Situation(
        "swish", "divergence", "branch-to-select",
        NAIVE_GELU, [kernel("naive", 3, counters=counters(divergent=30))],
    ),
    "a strided tree in shared memory": Situation(
        "layer norm", "bank_conflicts", "pad-shared-memory warp-shuffle-reduction", TREE_SUM,
        [kernel("tree", 4, shared_bytes=1024, counters=counters(l1=80, short_scoreboard=0.4))],
    ),
}  # fmt: skip


@cache
def diagnosis_of(name, source="measured"):
    situation = SITUATIONS[name]
    spec = task(situation.task)
    result = (
        evaluation(spec, *situation.kernels, idle=situation.idle, source=source)
        if situation.kernels
        else None
    )
    return diagnose(spec, H100, situation.source, result)
