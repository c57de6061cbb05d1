"""Turns a worker's report into an evaluation: its message, its timing or estimate, and its profile."""

import re
from typing import Any

from kcopilot.analysis.estimate import Build, estimate_eager_ms, estimate_kernels
from kcopilot.analysis.occupancy import with_occupancy
from kcopilot.analysis.roofline import profile_of, roofline_ms
from kcopilot.core.evaluation import Evaluation, KernelProfile, Timing, Verdict
from kcopilot.core.task import Machine, Precision, TaskSpec


def read_report(report: dict[str, Any], machine: Machine, spec: TaskSpec, precision: Precision) -> Evaluation:
    verdict, gpu = Verdict(report["verdict"]), machine.gpu
    figures = report.get("timing")
    kernels = [KernelProfile(**kernel) for kernel in report.get("kernels", [])]
    if verdict.matches_reference and "build" in report:
        build = Build(**report["build"])
        kernels = estimate_kernels(build, gpu)
        candidate_ms = sum(kernel.time_ms for kernel in kernels)
        eager_ms = estimate_eager_ms(build, gpu)
        if candidate_ms and eager_ms:
            figures = {"candidate_ms": candidate_ms, "eager_ms": eager_ms, "speedup": eager_ms / candidate_ms}

    timing = profile = None
    warnings = list(report["warnings"])
    if figures and verdict.matches_reference:
        timing = Timing(source=machine.source, gpu=gpu.name, precision=precision, **figures)
        profile = profile_of([with_occupancy(kernel, gpu) for kernel in kernels], timing, spec, gpu)
        floor = roofline_ms(spec, gpu)
        if timing.source == "measured" and floor and timing.candidate_ms < floor:
            warnings.append(
                f"Its {timing.candidate_ms:.3g} ms are under the roofline of {floor:.3g} ms, so it skips "
                "work that the task appears to need. Make sure that the shortcut holds for every input."
            )
    ran = report.get("ran") and verdict not in (Verdict.BUILD_ERROR, Verdict.UNVERIFIED)
    return Evaluation(
        verdict=verdict,
        message=_message(verdict, report, machine, spec),
        checked_on=(gpu.name if machine.source == "measured" else "interpreter") if ran else None,
        line=report.get("line"),
        log="\n".join(filter(None, [report.get("log"), report["output"]])),
        timing=timing,
        profile=profile,
        warnings=warnings,
    )


def _message(verdict: Verdict, report: dict[str, Any], machine: Machine, spec: TaskSpec) -> str:
    if verdict.matches_reference:
        where = f"on the {machine.gpu.name}" if machine.source == "measured" else "in Triton's interpreter"
        if spec.checked_shapes:
            versions = (", ".join(map(str, shapes)) for shapes in [spec.checked_shapes, *spec.further_shapes])
            where += f", on inputs shrunk to {' and to '.join(versions)}"
        idle = ", but no kernel of its own contributes to the result" if verdict is Verdict.NO_KERNEL else ""
        return f"It matches the reference {where}{idle}."
    message = str(report["message"])
    if verdict is Verdict.BUILD_ERROR and re.search(
        "PassManager::run failed|error encountered during parsing", message
    ):
        # Triton's back end prints its reason and raises only that it failed.
        reason = re.search(r"error: (.+)", report["output"])
        return f"{message}: {reason[1][:400]}" if reason else message
    if verdict is Verdict.UNVERIFIED and "build" in report:
        built = Build(**report["build"]).cuda_launches
        usage = {
            f" {k.name}: {k.registers} registers, {k.spill_bytes} bytes spilled, {k.shared_bytes} shared."
            for k in built
        }
        return message + "".join(sorted(usage))
    return message
