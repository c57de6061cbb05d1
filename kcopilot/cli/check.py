"""`kcopilot check`: one verdict."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rich.table import Table
from rich.text import Text
from typer import Argument, Exit, Option

from kcopilot.cli.options import JUDGING, MACHINES, takes
from kcopilot.cli.shared import JsonOption, input_path, plain, print_json, stderr, stdout
from kcopilot.core.evaluation import Evaluation, KernelProfile, Profile, Timing, Verdict, WorkloadTiming
from kcopilot.core.settings import Settings
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.sites import find_sites
from kcopilot.evaluation.tasks import load_task

_KERNELS_SHOWN = 8


@takes(JUDGING, MACHINES)
def check(
    settings: Settings,
    task: Annotated[str, Argument(metavar="TASK", help="A task file, or the name of a bundled example.")],
    candidate: Annotated[
        Path, Argument(metavar="CANDIDATE", help="A file that defines ModelNew; - for stdin.")
    ],
    ncu: Annotated[bool, Option("--ncu", help="Add Nsight Compute's findings.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Judge one candidate: build, check, time and profile it. Nothing is stored."""
    loaded, source = load_task(task), read_text(input_path(candidate), "candidate file")
    with (
        Evaluator(loaded, settings.judge_options(), find_sites(settings.site_options())[0]) as evaluator,
        stderr.status("loading the task") as status,
    ):
        _, spec = evaluator.open(on_stage=status.update)
        evaluation = evaluator.evaluate(source, on_stage=status.update, wait_for_compile=True)
        if ncu:
            status.update("running Nsight Compute")
            evaluation = evaluator.deepen(source, evaluation)
    evaluation = evaluation.model_copy(update={"warnings": spec.notes + evaluation.warnings})
    if as_json:
        print_json(evaluation.as_json())
    else:
        _show(evaluation)
    raise Exit(0 if evaluation.verdict is Verdict.CORRECT else 1)


def _show(evaluation: Evaluation) -> None:
    colour = {Verdict.CORRECT: "green", Verdict.NO_KERNEL: "yellow", Verdict.UNVERIFIED: "yellow"}
    verdict = (evaluation.verdict.value, f"bold {colour.get(evaluation.verdict, 'red')}")
    stdout.print(Text.assemble(verdict, ": ", plain(evaluation.message)))
    if evaluation.workloads:
        stdout.print("", _workload_table(evaluation), soft_wrap=False)
    if evaluation.timing:
        stdout.print("\n" + "\n".join(_timing_lines(evaluation.timing)))
    if evaluation.profile:
        _show_profile(evaluation.profile)
    if evaluation.log and not evaluation.verdict.matches_reference:
        stdout.print("\n" + plain(evaluation.log.rstrip()), style="dim")
    for warning in evaluation.warnings:
        stdout.print(f"note: {plain(warning)}", style="yellow")


def _workload_table(evaluation: Evaluation) -> Table:
    timings = {times.name: times for times in evaluation.timing.workloads} if evaluation.timing else {}
    rows = [
        {"workload": workload.name, "verdict": workload.verdict.value if workload.verdict else "not tried"}
        | (_workload_cells(timings[workload.name]) if workload.name in timings else {})
        for workload in evaluation.workloads
    ]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    table = Table(*columns, box=None)
    for row in rows:
        table.add_row(*(Text(plain(row.get(column, ""))) for column in columns))
    return table


def _workload_cells(times: WorkloadTiming) -> dict[str, str]:
    def speedup(other_ms: float, interval: tuple[float, float] | None) -> str:
        spread = f" ({interval[0]:.2f}-{interval[1]:.2f})" if interval else ""
        return f"{other_ms / times.candidate_ms:.2f}x{spread}"

    cells = {
        "weight": f"{times.weight:g}",
        "ms" if times.interval else "estimated ms": f"{times.candidate_ms:.4g}",
        "over eager": speedup(times.eager_ms, times.interval),
    }
    if times.compile_ms:
        cells["over torch.compile"] = speedup(times.compile_ms, times.compile_interval)
    return cells


def _timing_lines(timing: Timing) -> Iterator[str]:
    how = [f"precision: {timing.precision}"]
    how += ["forward plus backward"] * timing.backward + ["weighted mean"] * bool(timing.workloads)
    if timing.interval is None:
        yield f"Estimated for the {timing.gpu}, not measured ({'; '.join(how)})"
        spread = ""
    else:
        medians = "medians" if timing.workloads else "median"
        yield f"Measured on the {timing.gpu}, {medians} of {timing.calls} calls ({'; '.join(how)})"
        tie = not timing.beats() and timing.interval[1] > 0.99
        spread = f"  (95%: {timing.interval[0]:.3f} to {timing.interval[1]:.3f}{'; a tie' if tie else ''})"
    yield f"  candidate      {timing.candidate_ms:9.4g} ms"
    yield f"  eager          {timing.eager_ms:9.4g} ms  {timing.speedup:.2f}x{spread}"
    if timing.compile_ms:
        yield f"  torch.compile  {timing.compile_ms:9.4g} ms  {timing.compile_ms / timing.candidate_ms:.2f}x"
    if timing.peak_memory_bytes is not None:
        yield f"  peak memory    {timing.peak_memory_bytes / 2**20:9.1f} MiB beyond inputs and weights"


def _show_profile(profile: Profile) -> None:
    stdout.print(f"  bandwidth      {profile.bandwidth_gbs:9.0f} GB/s{_of_peak(profile.bandwidth_pct)}")
    if profile.tflops:
        stdout.print(f"  arithmetic     {profile.tflops:9.1f} TFLOP/s{_of_peak(profile.compute_pct)}")
    table = Table("kernel", "ms", "launches", "registers", "spilled", "shared", "occupancy", box=None)
    for kernel in profile.kernels[:_KERNELS_SHOWN]:
        occupancy = None if kernel.occupancy_pct is None else f"{kernel.occupancy_pct:.0f}%"
        cells = [kernel.launches, kernel.registers, kernel.spill_bytes, kernel.shared_bytes, occupancy]
        name = Text(plain(kernel.name) + ("" if kernel.own else " (library)"))
        table.add_row(name, f"{kernel.time_ms:.4g}", *("-" if cell is None else str(cell) for cell in cells))
    stdout.print("", table, soft_wrap=False)
    for line in [*(line for kernel in profile.kernels for line in _counter_lines(kernel)), *profile.notes]:
        stdout.print(plain(line))


def _counter_lines(kernel: KernelProfile) -> Iterator[str]:
    if counters := kernel.counters:
        units = {
            "DRAM": counters.dram_pct,
            "L2": counters.l2_pct,
            "L1": counters.l1_pct,
            "SM": counters.sm_pct,
        }
        busy = ", ".join(f"{unit} {percent:.0f}%" for unit, percent in units.items() if percent is not None)
        stalls = ", ".join(f"{reason} {share:.0%}" for reason, share in list(counters.stalls.items())[:3])
        yield f"{kernel.name}, by Nsight Compute: {busy}; stalls: {stalls}"
        yield from (f"  line {f.line} ({f.samples_pct:.0f}% of samples): {f.finding}" for f in counters.lines)


def _of_peak(percent: float | None) -> str:
    return "" if percent is None else f", {percent:.0f}% of peak"
