"""The timing and profile of a candidate that matches: measured or estimated, and mixed over workloads."""

from typing import Any

from kcopilot.analysis.estimate import Build, estimate_eager_ms, estimate_kernels
from kcopilot.analysis.occupancy import with_occupancy
from kcopilot.analysis.roofline import profile_of, roofline_ms
from kcopilot.core.evaluation import KernelProfile, Profile, Timing, WorkloadTiming
from kcopilot.core.hardware import Gpu
from kcopilot.core.task import Machine, Precision, TaskSpec, Workload

Figures = dict[str, Any]


def read_figures(
    report: dict[str, Any], machine: Machine, spec: TaskSpec, precision: Precision
) -> tuple[Timing | None, Profile | None, list[str]]:
    """The list warns of times that are too good to be true."""
    gpu = machine.gpu
    whole = Workload(name="", weight=1, sizes={}, inputs=[], bytes_moved=spec.bytes_moved, flops=spec.flops)
    workloads = spec.workloads or [whole]
    times, kernels = [], []
    for workload in workloads:
        figures, launched = _workload_figures(report["workloads"][workload.name], gpu)
        if figures is None:
            return None, None, []
        times.append(WorkloadTiming(name=workload.name, weight=workload.weight, **figures))
        kernels.append(launched)
    total_weight = sum(workload.weight for workload in workloads)
    shares = [workload.weight / total_weight for workload in workloads]
    total = report.get("timing") or _estimate(
        sum(share * each.candidate_ms for share, each in zip(shares, times, strict=True)),
        sum(share * each.eager_ms for share, each in zip(shares, times, strict=True)),
    )
    timing = Timing(
        source=machine.source,
        gpu=gpu.name,
        precision=precision,
        backward=bool(spec.gradients),
        workloads=times if spec.workloads else [],
        **total,
    )
    mixed = kernels[0] if len(kernels) == 1 else _mixed(kernels, shares)
    profile = profile_of([with_occupancy(kernel, gpu) for kernel in mixed], timing, spec, gpu)
    warnings = []
    for workload, each in zip(workloads, times, strict=True):
        floor = roofline_ms(
            spec.model_copy(update=workload.model_dump(include={"bytes_moved", "flops"})), gpu
        )
        if timing.source == "measured" and floor and each.candidate_ms < floor:
            at = f" at {workload.name}" if workload.name else ""
            warnings.append(
                f"Its {each.candidate_ms:.3g} ms{at} are under the roofline of {floor:.3g} ms, so it skips "
                "work that the task appears to need. Make sure that the shortcut holds for every input."
            )
    return timing, profile, warnings


def _workload_figures(findings: dict[str, Any], gpu: Gpu) -> tuple[Figures | None, list[KernelProfile]]:
    if "build" not in findings:
        return findings.get("timing"), [KernelProfile(**kernel) for kernel in findings.get("kernels", [])]
    build = Build(**findings["build"])
    kernels = estimate_kernels(build, gpu)
    candidate_ms, eager_ms = sum(kernel.time_ms for kernel in kernels), estimate_eager_ms(build, gpu)
    return _estimate(candidate_ms, eager_ms) if candidate_ms and eager_ms else None, kernels


def _estimate(candidate_ms: float, eager_ms: float) -> Figures:
    return {"candidate_ms": candidate_ms, "eager_ms": eager_ms, "speedup": eager_ms / candidate_ms}


def _mixed(kernels: list[list[KernelProfile]], shares: list[float]) -> list[KernelProfile]:
    """Each kernel's time in an average call, with its resources in the workload where it costs most."""
    parts: dict[str, list[tuple[float, KernelProfile]]] = {}
    for launched, share in zip(kernels, shares, strict=True):
        for kernel in launched:
            parts.setdefault(kernel.name, []).append((share * kernel.time_ms, kernel))
    return [
        max(versions, key=lambda part: part[0])[1].model_copy(
            update={"time_ms": sum(ms for ms, _ in versions)}
        )
        for versions in parts.values()
    ]
