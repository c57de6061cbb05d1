"""Facts from a profile: of the whole call, and of each kernel in it."""

import math
import re
from collections.abc import Mapping

from kcopilot.analysis.features import CodeFeatures
from kcopilot.analysis.roofline import peak_tflops, share_of_floor
from kcopilot.core.evaluation import Counters, KernelProfile, Profile
from kcopilot.core.facts import Facts, FactValue
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import TaskSpec

# Library kernels go by their own names in a measured profile, and by their operator's in an estimated one.
_PRODUCT = re.compile(
    r"gem[mv]|conv(?!ert)|cutlass|xmma|nvjet|[fd]prop|dgrad|winograd|fmha|flash|attention|matmul|linear\b"
    r"|\b(add|b|baddb)?mm\b|cijk_|^(kernel2?|device_kernel)$",  # The last are CUTLASS's entry points.
    re.IGNORECASE,
)
_TRANSFER = re.compile(r"HtoD|DtoH")
# A warp in one of these is issuing or ready to.
_NOT_STALLS = ("selected", "not_selected")
# A kernel with this share of the time is taken to move all of the task's bytes.
_MOST_OF_THE_WORK = 0.7


def kernel_ms(profile: Profile) -> float:
    return sum(kernel.time_ms for kernel in profile.kernels)


def call_facts(profile: Profile, call_ms: float, spec: TaskSpec, gpu: Gpu) -> Facts:
    busy_ms = kernel_ms(profile)
    roofline_pct = _percent(share_of_floor(profile, call_ms), 1.0)
    dram_ms = [
        kernel.time_ms * kernel.counters.dram_pct / 100
        for kernel in profile.kernels
        if kernel.counters and kernel.counters.dram_pct is not None
    ]
    least_ms = _transfer_ms(spec, gpu)
    return _known(
        {
            "timed": True,
            "estimated": profile.source == "estimated",
            "time_us": call_ms * 1000,
            "roofline_pct": roofline_pct,
            "headroom": _headroom(roofline_pct),
            "launches": sum(kernel.launches for kernel in profile.kernels),
            "library_pct": _percent(
                sum(kernel.time_ms for kernel in profile.kernels if not kernel.own), busy_ms
            ),
            "idle_pct": _percent(max(0.0, call_ms - busy_ms), call_ms),
            "traffic_ratio": sum(dram_ms) / least_ms if dram_ms and least_ms else None,
        }
    )


def kernel_facts(profile: Profile, code: CodeFeatures, spec: TaskSpec, gpu: Gpu) -> list[Facts]:
    """For each kernel of the profile, in its order: its code, resources, rates and counters."""
    written = [code.of_kernel(kernel.name) if kernel.own else {} for kernel in profile.kernels]
    is_product = [
        spec.flops > 0 and _is_product(kernel, facts, alone=len(profile.kernels) == 1)
        for kernel, facts in zip(profile.kernels, written, strict=True)
    ]
    product_ms = sum(
        kernel.time_ms for kernel, product in zip(profile.kernels, is_product, strict=True) if product
    )
    compute_pct = _compute_pct(spec, gpu, product_ms, any(facts.get("uses_dot") for facts in written))
    busy_ms = kernel_ms(profile)

    def rates(kernel: KernelProfile, product: bool) -> Facts:
        # Products read the inputs and weights and write a full result, so they move those bytes too.
        dominates = kernel.time_ms >= _MOST_OF_THE_WORK * busy_ms
        moving_ms = product_ms if product else kernel.time_ms if dominates else 0.0
        return _known(
            {
                "product": product,
                "kernel_pct": _percent(kernel.time_ms, busy_ms),
                "bandwidth_pct": _percent(_transfer_ms(spec, gpu), moving_ms),
                "compute_pct": compute_pct if product else None,
            }
        )

    return [
        facts | rates(kernel, product) | _resources(kernel, gpu) | _counter_facts(kernel.counters)
        for kernel, facts, product in zip(profile.kernels, written, is_product, strict=True)
    ]


def _compute_pct(spec: TaskSpec, gpu: Gpu, product_ms: float, uses_dot: bool) -> float | None:
    """Of the roofline's peak, or of the ordinary cores' for a float32 product that keeps to them."""

    def share(peak: float | None) -> float | None:
        return _percent(spec.flops / (peak * 1e9) if peak else None, product_ms)

    found = share(gpu.tflops.get(spec.arithmetic))
    if found and (uses_dot or found > 100):
        found = share(peak_tflops(spec, gpu))
    # A rewrite can leave out most of the FLOPs that the task is counted with, and then the rate is unknown.
    return found if found and found <= 100 else None


def _is_product(kernel: KernelProfile, code: Facts, *, alone: bool) -> bool:
    if kernel.own:
        return alone or bool(code.get("uses_dot") or code.get("k_loop"))
    return alone or bool(_PRODUCT.search(kernel.name))


def _resources(kernel: KernelProfile, gpu: Gpu) -> Facts:
    return _known(
        {
            "own": kernel.own,
            "transfer": not kernel.own and bool(_TRANSFER.search(kernel.name)),
            "launch_us": kernel.time_ms * 1000 / max(1, kernel.launches),
            "blocks_per_sm": kernel.blocks / gpu.processors if kernel.blocks else None,
            "threads": kernel.threads,
            "registers": kernel.registers,
            "spill_bytes": kernel.spill_bytes,
            "shared_bytes": kernel.shared_bytes,
            "occupancy_pct": kernel.occupancy_pct,
            "occupancy_limit": kernel.occupancy_limit and kernel.occupancy_limit.replace(" ", "_"),
        }
    )


def _counter_facts(counters: Counters | None) -> Facts:
    if counters is None:
        return {"has_counters": False}
    stalls = {reason: share for reason, share in counters.stalls.items() if reason not in _NOT_STALLS}

    def stalled_pct(*reasons: str) -> float | None:
        return 100 * sum(stalls.get(reason, 0.0) for reason in reasons) if stalls else None

    return _known(
        {
            "has_counters": True,
            "dram_pct": counters.dram_pct,
            "l2_pct": counters.l2_pct,
            "l1_pct": counters.l1_pct,
            "sm_pct": counters.sm_pct,
            "occupancy_pct": counters.occupancy_pct,
            "l2_hit_pct": counters.l2_hit_pct,
            "divergent_pct": counters.divergent_branches_pct,
            "memory_stall_pct": stalled_pct("long_scoreboard", "short_scoreboard"),
            "shared_stall_pct": stalled_pct("short_scoreboard", "mio_throttle"),
            "top_stall": max(sorted(stalls), key=stalls.__getitem__, default=None),
        }
    )


def _headroom(roofline_pct: float | None) -> str | None:
    if roofline_pct is None:
        return None
    return "high" if roofline_pct < 60 else "low" if roofline_pct > 80 else "medium"


def _transfer_ms(spec: TaskSpec, gpu: Gpu) -> float | None:
    return spec.bytes_moved / (gpu.bandwidth_gbs * 1e6) if gpu.bandwidth_gbs else None


def _percent(part: float | None, whole: float) -> float | None:
    return 100 * part / whole if part is not None and whole > 0 else None


def _known(facts: Mapping[str, FactValue | None]) -> Facts:
    return {
        name: value
        for name, value in facts.items()
        if value is not None and (isinstance(value, str) or math.isfinite(value))
    }
