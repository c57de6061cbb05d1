"""How often the estimate orders two candidates as a GPU does, for pairs whose times differ by over 20%.

With a GPU, `--measure` records the times again; the ranking itself needs none.

usage: python benchmarks/estimate_ranking.py [--measure]
"""

import argparse
import itertools
import json
import os
import re
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator

HERE = Path(__file__).parent
RECORD = HERE / "data" / "ranking-times.json"

# Each file is a task and its candidate in one. A variant replaces the candidate's top-level constants.
VARIANTS = {
    "gated_activation": [
        {},
        {"BLOCK": 32, "WARPS": 1},
        {"BLOCK": 128, "WARPS": 4},
        {"BLOCK": 16384, "WARPS": 1},
        {"FUSED": False},
        {"SCATTERED": True},
    ],
    "row_softmax": [
        {},
        {"WARPS": 1},
        {"WARPS": 32},
        {"BLOCK": 128, "WARPS": 1},
        {"BLOCK": 1024, "WARPS": 4},
        {"BLOCK": 32, "WARPS": 1},
    ],
    "column_sum": [
        {},
        {"COLUMNS": 1, "ROWS": 1024},
        {"COLUMNS": 4, "ROWS": 256},
        {"COLUMNS": 128, "ROWS": 1},
        {"COLUMNS": 1024, "ROWS": 8},
        {"COLUMNS": 32, "ROWS": 8, "WARPS": 1},
    ],
    "matmul": [
        {},
        {"TILE": 16, "DEPTH": 16, "WARPS": 1},
        {"TILE": 32, "DEPTH": 32},
        {"TILE": 64, "DEPTH": 32},
        {"STAGES": 1},
        {"WARPS": 2, "DEPTH": 32},
    ],
}


def variant(source: str, constants: dict) -> str:
    for name, value in constants.items():
        source, count = re.subn(rf"^{name} = .*$", f"{name} = {value!r}", source, flags=re.MULTILINE)
        assert count == 1, name
    return source


def times_of(name: str) -> tuple[str, list[float]]:
    source = (HERE / "ranking" / f"{name}.py").read_text()
    task = Task(name=name, source=source.partition("# Candidate")[0])
    with Evaluator(task, JudgeOptions()) as evaluator:
        machine, _ = evaluator.open()
        evaluations = [evaluator.evaluate(variant(source, constants)) for constants in VARIANTS[name]]
    for constants, evaluation in zip(VARIANTS[name], evaluations, strict=True):
        if evaluation.timing is None:
            sys.exit(f"{name} {constants} has no time: {evaluation.message}")
    where = f"{machine.source} on {machine.gpu.name}, {machine.toolchain}"
    return where, [evaluation.timing.candidate_ms for evaluation in evaluations]


def measure() -> None:
    with ThreadPoolExecutor() as pool:  # Workers take turns on the GPU.
        results = dict(zip(VARIANTS, pool.map(times_of, VARIANTS), strict=True))
    [where] = {where for where, _ in results.values()}
    if not where.startswith("measured"):
        sys.exit("Skipped: --measure needs a GPU.")
    milliseconds = {name: [round(time, 5) for time in times] for name, (_, times) in results.items()}
    RECORD.parent.mkdir(exist_ok=True)
    RECORD.write_text(json.dumps({"where": where, "milliseconds": milliseconds}, indent=1) + "\n")


def rank() -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if not RECORD.exists():
        sys.exit("No times are recorded yet. Run this with --measure on a GPU first.")
    record = json.loads(RECORD.read_text())
    right, errors = [], []
    for name, measured in record["milliseconds"].items():
        _, estimated = times_of(name)
        for constants, real, guess in zip(VARIANTS[name], measured, estimated, strict=True):
            print(f"{name:17} {real:8.3f} ms, estimated {guess:8.3f}  {constants}")
            errors.append(max(real / guess, guess / real))
        for (fast, fast_guess), (slow, slow_guess) in itertools.combinations(
            sorted(zip(measured, estimated, strict=True)), 2
        ):
            if slow > 1.2 * fast:
                right.append(fast_guess < slow_guess)
    print(f"Against times {record['where']}: {sum(right)} of {len(right)} pairs in the right order")
    print(f"({sum(right) / len(right):.0%}); the median estimate is off by {statistics.median(errors):.2f}x.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", action="store_true")
    measure() if parser.parse_args().measure else rank()
