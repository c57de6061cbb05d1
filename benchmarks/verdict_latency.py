"""Seconds from a candidate's source to its verdict, with a warm worker and from a cold start. Needs a GPU.

usage: python benchmarks/verdict_latency.py KERNELBENCH_CHECKOUT [--runs N]
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import load_task

CANDIDATES = Path(__file__).parent / "candidates"
CASES = {
    "level1/23_Softmax.py": ["softmax_zeros", "softmax_triton"],
    "level2/12_Gemm_Multiply_LeakyReLU.py": ["gemm_triton", "gemm_cuda"],
}


def never_compiled(name: str, run: int) -> str:
    """A new kernel name defeats the kernel caches, and a new signature Triton's cache of launchers."""
    source = re.sub(r"\bkernel\b", f"kernel_{uuid.uuid4().hex}", (CANDIDATES / f"{name}.py").read_text())
    unused = "".join(f", unused_{number}=2" for number in range(run))
    return source.replace("BLOCK: tl.constexpr", f"BLOCK: tl.constexpr{unused}")


def warm(evaluator: Evaluator, name: str, runs: int) -> None:
    """Back to back, so that no start-up work hides in a pause between candidates."""
    to_verdict, with_profile, stages = [], [], {}
    for run in range(1, runs + 1):
        started = time.monotonic()
        stages.clear()
        evaluation = evaluator.evaluate(
            never_compiled(name, run),
            on_stage=lambda stage, t=started: stages.update({stage: time.monotonic() - t}),
        )
        with_profile.append(evaluation.seconds)
        to_verdict.append(stages.get("profile", evaluation.seconds))
    speedup = (
        f"{evaluation.timing.speedup:.3f}x in {evaluation.timing.calls} rounds" if evaluation.timing else ""
    )
    print(
        f"{name:15} {evaluation.verdict:8} verdict {statistics.median(to_verdict):.2f} s, with profile "
        f"{statistics.median(with_profile):.2f} s (at most {max(with_profile):.2f})  {speedup}"
    )
    print(
        f"{'':15} stages began at", ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items())
    )


def cold(task: Path, name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        candidate = Path(folder, "candidate.py")
        candidate.write_text(never_compiled(name, 0))
        command = [sys.executable, "-m", "kcopilot", "check", str(task), str(candidate), "--json"]
        started = time.monotonic()
        done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | {"XDG_CACHE_HOME": folder})
        seconds = time.monotonic() - started
    print(f"{name:15} {json.loads(done.stdout)['verdict']:8} cold check, empty caches: {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernelbench", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--no-cold", action="store_true")
    arguments = parser.parse_args()
    for problem, names in CASES.items():
        path = arguments.kernelbench / "KernelBench" / problem
        with tempfile.TemporaryDirectory() as cache:
            os.environ["XDG_CACHE_HOME"] = cache
            with Evaluator(load_task(str(path)), JudgeOptions()) as evaluator:
                machine, _ = evaluator.open()
                if machine.source != "measured":
                    sys.exit("Skipped: this benchmark needs a GPU.")
                print(f"{problem} on {machine.gpu.name}, {machine.toolchain}; median of {arguments.runs}")
                evaluator.evaluate(never_compiled(names[-1], 0), wait_for_compile=True)
                for name in names:
                    warm(evaluator, name, arguments.runs)
        if not arguments.no_cold:
            cold(path, names[-1])


if __name__ == "__main__":
    main()
