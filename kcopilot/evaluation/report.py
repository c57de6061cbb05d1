"""Turns a worker's report into an evaluation: its message, its timing or estimate, and its profile."""

import re
from typing import Any

from kcopilot.analysis.estimate import Build
from kcopilot.core.evaluation import Evaluation, OutputError, Verdict, WorkloadVerdict
from kcopilot.core.task import Machine, Precision, TaskSpec
from kcopilot.evaluation.figures import read_figures


def read_report(report: dict[str, Any], machine: Machine, spec: TaskSpec, precision: Precision) -> Evaluation:
    verdict, gpu = Verdict(report["verdict"]), machine.gpu
    timing = profile = None
    warnings, errors = list(report["warnings"]), []
    if verdict.matches_reference:
        timing, profile, doubts = read_figures(report, machine, spec, precision)
        warnings += doubts
        errors = [OutputError(name=name, **seen) for name, seen in report.get("errors", {}).items()]
    ran = report.get("ran") and verdict not in (Verdict.BUILD_ERROR, Verdict.UNVERIFIED)
    return Evaluation(
        verdict=verdict,
        message=_message(verdict, report, machine, spec),
        checked_on=(gpu.name if machine.source == "measured" else "interpreter") if ran else None,
        line=report.get("line"),
        log="\n".join(filter(None, [report.get("log"), report["output"]])),
        timing=timing,
        profile=profile,
        workloads=_verdicts(report["workloads"], spec),
        errors=errors,
        warnings=list(dict.fromkeys(warnings)),
    )


def _verdicts(findings: dict[str, Any], spec: TaskSpec) -> list[WorkloadVerdict]:
    names = dict.fromkeys([*(workload.name for workload in spec.workloads), *filter(None, findings)])
    return [WorkloadVerdict(name=name, verdict=findings.get(name, {}).get("verdict")) for name in names]


def _extent(report: dict[str, Any], machine: Machine, spec: TaskSpec) -> str:
    """Where and on what it was found to match."""
    extent = f"on the {machine.gpu.name}" if machine.source == "measured" else "in Triton's interpreter"
    if count := len(spec.workloads):
        extent += f", at {'its one workload' if count == 1 else f'all {count} workloads'}"
        extent += " and a nearby shape" if len(report["workloads"]) > count else ""
    shrunk = [workload.checked_shapes for workload in spec.workloads] or [spec.checked_shapes]
    if any(shrunk):
        versions = (", ".join(map(str, shapes)) for shapes in [*shrunk, *spec.further_shapes] if shapes)
        extent += f", on inputs shrunk to {' and to '.join(versions)}"
    return extent


def _message(verdict: Verdict, report: dict[str, Any], machine: Machine, spec: TaskSpec) -> str:
    if verdict.matches_reference:
        gradients = ", every gradient included," if spec.gradients else ""
        idle = ", but no kernel of its own contributes to the result" if verdict is Verdict.NO_KERNEL else ""
        return f"It matches the reference{gradients} {_extent(report, machine, spec)}{idle}."
    message = str(report["message"])
    if verdict is Verdict.BUILD_ERROR and re.search(
        "PassManager::run failed|error encountered during parsing", message
    ):
        # Triton's back end prints its reason and raises only that it failed.
        reason = re.search(r"error: (.+)", report["output"])
        return f"{message}: {reason[1][:400]}" if reason else message
    if verdict is Verdict.UNVERIFIED:
        builds = [Build(**found["build"]) for found in report["workloads"].values() if "build" in found]
        built = [launch for build in builds for launch in build.cuda_launches]
        usage = {
            f" {k.name}: {k.registers} registers, {k.spill_bytes} bytes spilled, {k.shared_bytes} shared."
            for k in built
        }
        return message + "".join(sorted(usage))
    return message
