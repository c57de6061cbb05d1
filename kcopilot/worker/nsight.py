"""Runs one call of a candidate under Nsight Compute and returns its raw tables."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import torch

from . import cuda_cpp
from .candidate import import_candidate, prepare
from .locking import gpu_lock
from .passes import run_pass
from .protocol import Json
from .source import TaskSource
from .tasks import Task, switch_off_dropout

MOST_LAUNCHES = 24
_TABLE_LIMIT = 4 * 2**20
_SECTIONS = ("SpeedOfLight", "MemoryWorkloadAnalysis", "Occupancy", "WarpStateStats", "SourceCounters")


def collect(source: str, task: TaskSource, kernels: list[str], uuid: str) -> Json:
    """`kernels` limits the profile to those names, since each launch is replayed many times."""
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    ncu = shutil.which("ncu") or shutil.which("ncu", path=f"{toolkit}/bin")
    if ncu is None:
        return {"failure": "ncu is not on the PATH"}
    request = {"source": source, "task": asdict(task), "uuid": uuid, "scratch": tempfile.gettempdir()}
    Path("request.json").write_text(json.dumps(request))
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
    # Copies of ncu take turns at the counters through a lock file in TMPDIR, so they must agree on it.
    common = Path(f"/tmp/kcopilot-ncu-{os.getuid()}")
    common.mkdir(mode=0o700, exist_ok=True)
    environment = os.environ | ({"TMPDIR": str(common)} if common.lstat().st_uid == os.getuid() else {})
    return subprocess.run(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ).stdout


def main() -> None:
    """The process that ncu starts. Most of its time is start-up, during which others may use the GPU."""
    request = json.loads(Path("request.json").read_text())
    os.environ["TMPDIR"] = tempfile.tempdir = request["scratch"]
    torch.set_grad_enabled(False)
    cuda_cpp.find_headers()
    cuda_cpp.keep_line_numbers()
    with gpu_lock(request["uuid"], alone=False):
        task = Task(TaskSource(**request["task"]), torch.device("cuda"))
    candidate = import_candidate(request["source"])
    with gpu_lock(request["uuid"], alone=False):
        model = task.build(candidate)
        switch_off_dropout(model)
        prepare(model)
        inputs = task.inputs(0)
        run_pass(task, model, inputs)
        torch.cuda.synchronize()
    with gpu_lock(request["uuid"], alone=True), torch.cuda.profiler.profile():
        run_pass(task, model, inputs)
        torch.cuda.synchronize()
