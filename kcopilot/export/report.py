"""What an export gains, and whether it is worth having."""

from kcopilot.core.evaluation import SMALLEST_GAIN, Evaluation, Times, Timing
from kcopilot.core.session import Attempt, Session
from kcopilot.core.task import TaskSpec
from kcopilot.export.forms import Forms
from kcopilot.export.interface import Interface
from kcopilot.export.package import package_name, project_folders
from kcopilot.export.rendering import render


def advice(timing: Timing | None) -> str:
    if timing is None or timing.source == "estimated":
        return "Nothing was timed on a GPU. Run the tests and the benchmark on one before you adopt it."
    if timing.compile_ms is None:
        if not timing.beats():
            return "Keep the original: these kernels are no faster than eager."
        return (
            f"It is {timing.speedup:.2f}x as fast as eager. torch.compile was not timed; the benchmark does."
        )
    over_compile = timing.compile_ms / timing.candidate_ms
    if not timing.beats() and timing.eager_ms <= timing.compile_ms:
        return "Keep the original: these kernels are no faster than eager."
    if not _beats_compile(timing):
        return (
            f"Keep torch.compile: it is as fast as these kernels, which reach {over_compile:.2f}x its speed."
        )
    gain = f"It is {timing.speedup:.2f}x as fast as eager and {over_compile:.2f}x as fast as torch.compile."
    ties = [workload.name for workload in timing.workloads if not _beats_compile(workload)]
    return f"{gain} At {', '.join(ties)}, torch.compile is as fast." if ties else gain


def _beats_compile(times: Times) -> bool:
    ratio = (times.compile_ms or 0.0) / times.candidate_ms
    return (times.compile_interval[0] if times.compile_interval else ratio) > SMALLEST_GAIN


def write_report(
    session: Session,
    spec: TaskSpec,
    interface: Interface,
    lineage: list[Attempt],
    check: Evaluation,
    timing: Timing | None,
) -> str:
    attempt = lineage[-1]
    return render(
        "report.md",
        package=package_name(session.task),
        session=session,
        judge=session.options.judge,
        spec=spec,
        interface=interface,
        forms=Forms(interface, attempt.source).forms,
        lineage=lineage,
        check=check,
        judged=check if check.verdict.matches_reference else attempt.evaluation,
        timing=timing,
        is_own_timing=timing is check.timing,
        advice=advice(timing),
        imports_project=bool(project_folders(session.task, attempt.source)),
        has_norm="batch_norm" in " ".join(spec.operators),
        speedup=_speedup,
    )


def _speedup(ratio: float, interval: tuple[float, float] | None) -> str:
    return f"{ratio:.2f}x" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")
