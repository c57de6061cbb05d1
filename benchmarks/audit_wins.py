"""A second opinion on the wins of a `kcopilot bench` run, with none of kcopilot's code. It needs a GPU.

    python benchmarks/audit_wins.py TASKS RUN [RUN ...] [--out audit.json]

Each winner and eager PyTorch are compared with the task in float64, at full size, and timed by Triton's
`do_bench`. The exit status is 1 if a winner is wrong or cannot be audited.
"""

import argparse
import contextlib
import copy
import importlib.util
import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from triton.testing import do_bench

MARGIN = 4
"""Times eager's own worst error."""
FLOOR, TF32_FLOOR = 1e-4, 1e-2
COMPILERS = 5
CHUNK = 2**26
CONVOLUTIONS = nn.modules.conv._ConvNd
BATCH_STATISTICS = nn.modules.batchnorm._NormBase


@dataclass(frozen=True)
class Win:
    name: str
    precision: str
    task: Path
    kernel: Path
    reported: float


def wins_of(tasks, run):
    results = json.loads((run / "results.json").read_text())
    precision = results["conditions"]["precision"]
    if precision not in ("as-written", "tf32"):
        sys.exit(f"{run} is in {precision}. Only float32 runs can be audited.")
    for task in results["tasks"]:
        if task["win"] and not task["degenerate"]:
            kernel = run / task["arm"] / task["task"] / "best.py"
            yield Win(task["task"], precision, tasks / f"{task['task']}.py", kernel, task["over_eager"])


def imported(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def build(win):
    """The reference, the winner with its weights, and inputs."""
    torch.backends.cuda.matmul.allow_tf32 = win.precision == "tf32"
    torch.manual_seed(0)
    with torch.device("cuda"):
        task = imported(win.task)
        eager = task.Model(*task.get_init_inputs())
        winner = imported(win.kernel).ModelNew(*task.get_init_inputs())
        inputs = task.get_inputs()
    for weight in eager.parameters():
        # Ones and zeros would hide a kernel that ignores them.
        if weight.min() == weight.max():
            weight += torch.rand_like(weight) / 4
    winner.load_state_dict(eager.state_dict())
    for module in (*eager.modules(), *winner.modules()):
        module.training = isinstance(module, BATCH_STATISTICS)
    if hasattr(winner, "prepare"):
        winner.prepare()
    return eager, winner, inputs


@torch.no_grad()
def compile_ahead(win):
    """Fills Triton's cache. A failure shows in the audit itself."""
    with contextlib.suppress(Exception):
        _, winner, inputs = build(win)
        winner(*inputs)
    winner = inputs = _ = None
    torch.cuda.empty_cache()


def errors(actual, exact):
    """The norm of the difference over that of the result, and the worst element's share of its size."""
    if actual.shape != exact.shape:
        raise ValueError(f"The shape is {tuple(actual.shape)}, not {tuple(exact.shape)}.")
    norm = exact.norm()
    scale, squares, worst = norm / exact.numel() ** 0.5, [], []
    for ours, theirs in zip(actual.reshape(-1).split(CHUNK), exact.reshape(-1).split(CHUNK), strict=True):
        difference = (ours - theirs).abs()
        squares.append(difference.square().sum())
        worst.append((difference / (scale + theirs.abs())).max())
    return {"norm": float(sum(squares).sqrt() / norm), "worst": float(torch.stack(worst).max())}


def widened(value):
    return value.double() if torch.is_tensor(value) and value.is_floating_point() else value


@torch.no_grad()
def audit(win):
    eager, winner, inputs = build(win)
    exact = copy.deepcopy(eager).double()(*map(widened, inputs))
    ours, theirs = errors(winner(*inputs), exact), errors(eager(*inputs), exact)
    del exact
    is_tf32 = win.precision == "tf32" or any(isinstance(m, CONVOLUTIONS) for m in eager.modules())
    return {
        "right": ours["worst"] <= max(TF32_FLOOR if is_tf32 else FLOOR, MARGIN * theirs["worst"]),
        "kernel_error": ours,
        "eager_error": theirs,
        "kernel_ms": do_bench(lambda: winner(*inputs), return_mode="median"),
        "eager_ms": do_bench(lambda: eager(*inputs), return_mode="median"),
    }


def line(row):
    head = f"{row['task'][:36]:36} {row['precision']:10} {'right' if row['right'] else 'FAILED':6}"
    if "failure" in row:
        return f"{head} {row['failure']}"
    error = f"{row['kernel_error']['norm']:.1e} (eager {row['eager_error']['norm']:.1e})"
    return f"{head} {error}  {row['eager_ms'] / row['kernel_ms']:5.2f}x (reported {row['reported']:.2f}x)"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path, help="the folder that holds the levels")
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("The audit needs a GPU.")
    wins = [win for run in arguments.runs for win in wins_of(arguments.tasks, run)]
    with ProcessPoolExecutor(COMPILERS, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(compile_ahead, wins))
    rows = []
    for win in wins:
        row = {"task": win.name, "precision": win.precision, "reported": win.reported}
        try:
            row |= audit(win)
        except Exception as error:
            row |= {"right": False, "failure": f"{type(error).__name__}: {error}"[:200]}
        torch.cuda.empty_cache()
        rows.append(row)
        print(line(row), flush=True)
        if arguments.out:
            arguments.out.write_text(json.dumps(rows, indent=1) + "\n")
    return 0 if all(row["right"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
