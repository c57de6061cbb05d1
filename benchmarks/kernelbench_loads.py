"""Opens every problem of KernelBench levels 1 to 3, and names those that are refused or limited.

usage: python benchmarks/kernelbench_loads.py KERNELBENCH_CHECKOUT [--jobs N]
"""

import argparse
import resource
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kcopilot.core.errors import KcopilotError
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import load_task


def open_problem(path: Path) -> str:
    try:
        with Evaluator(load_task(str(path)), JudgeOptions()) as evaluator:
            _, spec = evaluator.open()
        outcome, notes = "loaded with a graph" if spec.graph else "loaded without a graph", spec.notes
    except KcopilotError as error:
        outcome, notes = "refused", [str(error)]
    for note in notes:
        print(f"{path.parent.name}/{path.stem}: {note}", flush=True)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernelbench", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    problems = sorted((arguments.kernelbench / "KernelBench").glob("level[123]/*.py"))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = Counter(pool.map(open_problem, problems))
    print(
        f"Of {len(problems)}:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    )
    print(
        f"The largest worker held {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.1f} GiB."
    )


if __name__ == "__main__":
    main()
