"""Reads Nsight Compute's CSV pages: `--page raw` for each kernel, `--page source` for each line."""

import ast
import csv
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePath

from kcopilot.core.evaluation import Counters, LineFinding, Profile
from kcopilot.core.python_syntax import parse_module

Row = dict[str, float]

MOST_LINES = 5
_FEWEST_SAMPLES_PCT = 5.0
_PERCENTAGES = {
    "dram_pct": "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
    "l2_pct": "lts__throughput.avg.pct_of_peak_sustained_elapsed",
    "l1_pct": "l1tex__throughput.avg.pct_of_peak_sustained_active",
    "sm_pct": "sm__throughput.avg.pct_of_peak_sustained_elapsed",
    "occupancy_pct": "sm__warps_active.avg.pct_of_peak_sustained_active",
    "l1_hit_pct": "l1tex__t_sector_hit_rate.pct",
    "l2_hit_pct": "lts__t_sector_hit_rate.pct",
}
_STALL = re.compile(r"smsp__average_warps_issue_stalled_(\w+)_per_issue_active\.ratio")
_PRODUCT = re.compile(r"\bdot(_scaled)?\(|\bwgmma\.")
_LINE_STALLS = {
    "stall_long_sb": "waits for global memory",
    "stall_short_sb": "waits for shared memory or a special function",
    "stall_barrier": "waits at a barrier",
    "stall_gmma": "waits for the tensor cores or their operands",
    "stall_lg": "fills the queue of global accesses",
    "stall_mio": "fills the queue of shared-memory accesses",
    "stall_math": "waits for a busy arithmetic unit",
    "stall_drain": "waits for its stores to finish",
    "stall_wait": "waits for the instruction before",
    "stall_branch_resolving": "waits for a branch",
    "stall_no_inst": "waits for instructions to be fetched",
}
_REMEDIES = {
    "ERR_NVGPUCTRPERM": "this user may not read the GPU's counters. Run as root, or load the driver with "
    "NVreg_RestrictProfilingToAdminUsers=0; rented GPUs often allow neither",
    "not on the PATH": "ncu is not installed, or not on the PATH",
}


def add_counters(profile: Profile, tables: Mapping[str, str], source: str) -> Profile:
    """`tables` has `raw` and `source`, or else a `failure`."""
    counters = read_kernels(tables.get("raw", ""))
    if not counters:
        note = f"No Nsight Compute data: {_reason(tables.get('failure') or tables.get('raw', ''))}."
        return profile.model_copy(update={"notes": [*(n for n in profile.notes if n != note), note]})
    lines = read_lines(tables.get("source", ""), source)
    kernels = [
        kernel.model_copy(update={"counters": found.model_copy(update={"lines": lines.get(kernel.name, [])})})
        if (found := counters.get(kernel.name))
        else kernel
        for kernel in profile.kernels
    ]
    return profile.model_copy(update={"kernels": kernels})


def read_kernels(page: str) -> dict[str, Counters]:
    """By kernel name. Of a kernel's launches, the longest speaks for it."""
    rows = csv.reader(line for line in page.splitlines() if line.startswith('"'))
    header, units = next(rows, []), next(rows, [])
    if "Kernel Name" not in header or len(units) != len(header):
        return {}
    launches = [
        (_bare(cells[header.index("Kernel Name")]), _numbers(header, cells))
        for cells in rows
        if len(cells) == len(header)
    ]
    launches.sort(key=lambda launch: launch[1].get("gpu__time_duration.avg", 0.0))
    return {name: _counters(row) for name, row in launches}


def read_lines(page: str, source: str) -> dict[str, list[LineFinding]]:
    """By kernel name: the candidate's lines with the most samples, and what held the warps there."""
    totals: dict[str, float] = defaultdict(float)
    lines: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    file, kernel, header = "", "", []
    for cells in csv.reader(page.splitlines()):
        match cells:
            case ["File Path", path]:
                file = PurePath(path).name
            case ["Function Name", name]:
                kernel = _bare(name)
            case ["Line No", *_]:
                header = cells
            case [number, *_] if number.isdigit() and len(cells) >= len(header):
                # A source line's own quotes and commas can split its cell, so columns count from the right.
                row = _numbers(header[2:], cells[len(cells) - len(header) + 2 :])
                totals[kernel] += row.get("# Samples", 0.0)
                if (first := _first_line(file, kernel, source)) is not None:
                    lines[kernel][first + int(number) - 1].update(row)
    products = {number for number, text in enumerate(source.splitlines(), 1) if _PRODUCT.search(text)}
    return {name: _findings(rows, totals[name], products) for name, rows in lines.items() if totals[name]}


def _counters(row: Row) -> Counters:
    waits = {match[1]: value for name, value in row.items() if (match := _STALL.fullmatch(name))}
    total = sum(waits.values())
    shares = {
        name: value / total for name, value in waits.items() if value > total / 100 and name != "selected"
    }
    uniform = row.get("smsp__sass_average_branch_targets_threads_uniform.pct")
    divergent = row.get("smsp__sass_branch_targets_threads_divergent.sum")
    return Counters(
        **{field: row[metric] for field, metric in _PERCENTAGES.items() if metric in row},
        # A kernel with no branches reports 0% uniform ones.
        divergent_branches_pct=100 - uniform if divergent and uniform is not None else divergent,
        stalls=dict(sorted(shares.items(), key=lambda item: -item[1])),
    )


def _findings(
    rows: Mapping[int, Mapping[str, float]], samples: float, products: set[int]
) -> list[LineFinding]:
    findings = []
    for line, row in rows.items():
        share = 100 * row.get("# Samples", 0) / samples
        stall = max(_LINE_STALLS, key=lambda name: row.get(name, 0))
        is_product = line in products and stall == "stall_barrier"
        cause = _LINE_STALLS["stall_gmma" if is_product else stall]
        remarks = [cause] if share >= _FEWEST_SAMPLES_PCT and row.get(stall) else []
        ideal = row.get("L2 Theoretical Sectors Global Ideal")
        if ideal and (waste := row["L2 Theoretical Sectors Global"] / ideal) > 1.25:
            remarks.append(f"is not coalesced: it moves {waste:.1f} times the sectors that it needs")
        ideal = row.get("L1 Wavefronts Shared Ideal")
        if ideal and (waste := row["L1 Wavefronts Shared"] / ideal) > 1.25:
            remarks.append(f"has bank conflicts: {waste:.1f} times the shared-memory passes that it needs")
        warps = row.get("Instructions Executed")
        if warps and (active := row.get("Thread Instructions Executed", 32 * warps) / warps) < 24 and remarks:
            remarks.append(f"diverges: {active:.0f} of 32 threads are active")
        if remarks:
            findings.append(LineFinding(line=line, samples_pct=share, finding="; ".join(remarks)))
    return sorted(findings, key=lambda finding: -finding.samples_pct)[:MOST_LINES]


def _first_line(file: str, kernel: str, source: str) -> int | None:
    """Where a profiled file begins in the candidate: Triton is the file itself, CUDA C++ a string in it."""
    if file == "kernel.py":
        return 1
    if file.endswith(".cu"):
        for node in ast.walk(parse_module(source)):
            if (
                isinstance(node, ast.Constant)
                and "__global__" in str(node.value)
                and kernel in str(node.value)
            ):
                return node.lineno
    return None


def _numbers(header: list[str], cells: list[str]) -> Row:
    return {
        name: float(cell.replace(",", ""))
        for name, cell in zip(header, cells, strict=True)
        if re.fullmatch(r"\d[\d,]*(\.\d+)?", cell)
    }


def _bare(name: str) -> str:
    return re.split(r"[<(]", name.replace("<unnamed>::", "").removeprefix("void "))[0].rpartition("::")[2]


def _reason(log: str) -> str:
    known = (remedy for sign, remedy in _REMEDIES.items() if sign in log)
    errors = (
        re.findall(r"==(?:ERROR|WARNING)== (?!Note:)(.+)", log)
        or log.strip().splitlines()[-1:]
        or ["it gave no output"]
    )
    return next(known, errors[0][:200].rstrip("."))
