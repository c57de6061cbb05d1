"""The least time that a task can take on a GPU, and how near a candidate comes."""

from kcopilot.core.evaluation import KernelProfile, Profile, Timing
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import TaskSpec

# FLOPs per processor and clock, by compute capability: plain fp32, and dense 16-bit on tensor cores.
_PER_CLOCK = {
    "80": (128, 2048),
    "86": (256, 1024),
    "89": (256, 1024),
    "90": (256, 4096),
    "100": (256, 8192),
    "103": (256, 8192),
    "120": (256, 1024),
}
_AT_THE_FLOOR = 1.05
"""A call can end while its last results are still in L2."""


def with_peaks(gpu: Gpu) -> Gpu:
    """Adds the arithmetic peaks at the card's highest clock. A new architecture's stay unknown."""
    if gpu.tflops or gpu.arch not in _PER_CLOCK:
        return gpu
    fp32, half = (flops * gpu.processors * gpu.clock_ghz / 1000 for flops in _PER_CLOCK[gpu.arch])
    return gpu.model_copy(update={"tflops": {"fp32": fp32, "tf32": half / 2, "bf16": half, "fp16": half}})


def peak_tflops(spec: TaskSpec, gpu: Gpu) -> float | None:
    peak = gpu.tflops.get(spec.arithmetic)
    if peak and spec.arithmetic == "fp32":
        # Three bf16 products on tensor cores come near enough to one in fp32.
        return max(peak, gpu.tflops["bf16"] / 3)
    return peak


def roofline_ms(spec: TaskSpec, gpu: Gpu) -> float | None:
    if not gpu.bandwidth_gbs:
        return None
    peak = peak_tflops(spec, gpu)
    return max(spec.bytes_moved / gpu.bandwidth_gbs / 1e6, spec.flops / peak / 1e9 if peak else 0.0)


def share_of_floor(profile: Profile, call_ms: float) -> float | None:
    """How near a call is to a bound that still holds for it.

    One that beats the roofline skips arithmetic, so only the task's bytes bound it. If it beats those too,
    nothing does.
    """
    shares = ((profile.roofline_ms or 0) / call_ms if call_ms else 0, (profile.bandwidth_pct or 0) / 100)
    return next((share for share in shares if 0 < share <= _AT_THE_FLOOR), None)


def profile_of(kernels: list[KernelProfile], timing: Timing, spec: TaskSpec, gpu: Gpu) -> Profile:
    bandwidth = spec.bytes_moved / timing.candidate_ms / 1e6
    tflops = spec.flops / timing.candidate_ms / 1e9 if spec.flops else None
    peak = peak_tflops(spec, gpu)
    return Profile(
        source=timing.source,
        kernels=sorted(kernels, key=lambda kernel: -kernel.time_ms),
        bandwidth_gbs=bandwidth,
        bandwidth_pct=100 * bandwidth / gpu.bandwidth_gbs if gpu.bandwidth_gbs else None,
        tflops=tflops,
        compute_pct=100 * tflops / peak if tflops and peak else None,
        roofline_ms=roofline_ms(spec, gpu),
    )
