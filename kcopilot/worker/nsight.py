"""Runs one call of a candidate under Nsight Compute and returns its raw tables."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import torch

from . import cuda_cpp
from .candidate import import_candidate, prepare
from .passes import run_pass
from .protocol import Json
from .source import TaskSource
from .tasks import Task, switch_off_dropout

MOST_LAUNCHES = 24
_TABLE_LIMIT = 4 * 2**20
_SECTIONS = ("SpeedOfLight", "MemoryWorkloadAnalysis", "Occupancy", "WarpStateStats", "SourceCounters")


def collect(source: str, task: TaskSource, kernels: list[str]) -> Json:
    """`kernels` limits the profile to those names, since each launch is replayed many times."""
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    ncu = shutil.which("ncu") or shutil.which("ncu", path=f"{toolkit}/bin")
    if ncu is None:
        return {"failure": "ncu is not on the PATH"}
    Path("request.json").write_text(json.dumps({"source": source, "task": asdict(task)}))
    command = [ncu, "--clock-control", "none", "--profile-from-start", "off", "--import-source", "yes"]
    command += [f"--section={section}" for section in _SECTIONS]
    command += ["--kernel-name", f"regex:^({'|'.join(filter(str.isidentifier, kernels))})$"]
    command += ["--launch-count", str(MOST_LAUNCHES), "--export", "report"]
    log = _run(
        [*command, sys.executable, "-P", str(Path(__file__).with_name("__main__.py")), "--under-nsight"]
    )
    if not Path("report.ncu-rep").exists():
        return {"failure": log[-2000:]}
    read = [ncu, "--import", "report.ncu-rep", "--csv"]
    return {
        "raw": _run([*read, "--page", "raw"])[:_TABLE_LIMIT],
        "source": _run([*read, "--page", "source", "--print-source", "cuda,sass"])[:_TABLE_LIMIT],
    }


def _run(command: list[str]) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ).stdout


def main() -> None:
    """The process that ncu starts."""
    request = json.loads(Path("request.json").read_text())
    torch.set_grad_enabled(False)
    cuda_cpp.find_headers()
    cuda_cpp.keep_line_numbers()
    task = Task(TaskSource(**request["task"]), torch.device("cuda"))
    model = task.build(import_candidate(request["source"]))
    switch_off_dropout(model)
    prepare(model)
    inputs = task.inputs(0)
    run_pass(task, model, inputs)
    torch.cuda.synchronize()
    with torch.cuda.profiler.profile():
        run_pass(task, model, inputs)
        torch.cuda.synchronize()
