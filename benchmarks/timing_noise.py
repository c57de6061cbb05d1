"""How often a kernel gains against itself, and how often a planted 3% gain is found. Needs a GPU.

The reference computes 3% more rows than it returns. One candidate does the same; the other leaves them out.

usage: python benchmarks/timing_noise.py [--runs N]
"""

import argparse
import statistics
import sys

from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator

MODEL = """
import torch

class {name}(torch.nn.Module):
    def forward(self, x):
        rows = x.shape[0] * 100 // 103
        return {result}

def get_inputs():
    return [torch.randn(10300, 8192)]

def get_init_inputs():
    return []
"""
ALL_ROWS, NEEDED_ROWS = "torch.sigmoid(x)[:rows]", "torch.sigmoid(x[:rows])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    runs = parser.parse_args().runs
    task = Task(name="planted", source=MODEL.format(name="Model", result=ALL_ROWS))
    with Evaluator(task, JudgeOptions()) as evaluator:
        machine, _ = evaluator.open()
        if machine.source != "measured":
            sys.exit("Skipped: this benchmark needs a GPU.")
        print(f"{machine.gpu.name}, {machine.toolchain}; each run in a fresh process, without re-measuring")
        for label, result in (("itself", ALL_ROWS), ("planted 3%", NEEDED_ROWS)):
            evaluations = [
                evaluator.evaluate(MODEL.format(name="ModelNew", result=result)) for _ in range(runs)
            ]
            if failed := [evaluation.message for evaluation in evaluations if evaluation.timing is None]:
                sys.exit(f"{len(failed)} runs were not timed: {failed[0]}")
            timings = [evaluation.timing for evaluation in evaluations]
            speedups = [timing.speedup for timing in timings]
            gains = sum(timing.beats() for timing in timings)
            print(
                f"{label:11} called a gain in {gains} of {runs}; speed-up "
                f"{min(speedups):.4f} to {max(speedups):.4f}, median {statistics.median(speedups):.4f}; "
                f"{timings[-1].candidate_ms:.3f} ms"
            )


if __name__ == "__main__":
    main()
