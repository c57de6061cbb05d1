"""Builds an export in this process, without the evaluator's check."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from kcopilot.core.evaluation import Evaluation
from kcopilot.core.hardware import TARGETS
from kcopilot.core.session import Attempt, Session, SessionOptions
from kcopilot.core.task import JudgeOptions, Machine, Task, TaskSpec
from kcopilot.export.interface import Interface
from kcopilot.export.package import package_name, write_package
from kcopilot.worker.interface import interface
from kcopilot.worker.tasks import TaskSource
from kcopilot.worker.workloads import outline_workloads

ROOT = Path(__file__).parents[2]
DATA, VERDICTS = Path(__file__).parent / "data", ROOT / "tests" / "verdicts"


def described(source, judge):
    with torch.no_grad():
        workloads = outline_workloads(
            TaskSource(source, judge.precision, judge.sizes, backward=judge.backward)
        )
        found = Interface(**json.loads(json.dumps(interface(workloads))))
    listed = [
        {"name": w.name, "weight": w.weight, "sizes": w.sizes, "inputs": []} for w in workloads if w.name
    ]
    spec = TaskSpec(
        inputs=[], outputs=[], graph=None, bytes_moved=0, flops=0, arithmetic="fp32", workloads=listed
    )
    return spec, found


def write(folder, name, task, kernel, **judging):
    session, _ = finished(Task(name=name, source=task), kernel, **judging)
    spec, found = described(task, session.options.judge)
    for path, text in write_package(session, spec, found, kernel, folder).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return package_name(session.task)


def imported(folder, name, task, kernel, **judging):
    """For a candidate made of library calls, which runs on the CPU as it is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        importlib.invalidate_caches()
        package = importlib.import_module(write(folder, name, task, kernel, **judging))
    importlib.import_module(f"{package.__name__}.kernel")
    package._operator.DEVICES.add("cpu")
    return package


def run_its_tests(folder, on_gpu=False):
    """Where kcopilot cannot be imported."""
    code = "import sys, pytest; sys.modules['kcopilot'] = None; sys.exit(pytest.main(['-q', '-x']))"
    interpreting = {} if on_gpu else {"TRITON_INTERPRET": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=os.environ | interpreting,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout[-6000:] + done.stderr[-2000:]


def verdict_files(task, candidate):
    return (VERDICTS / "tasks" / f"{task}.py").read_text(), (
        VERDICTS / "candidates" / f"{candidate}.py"
    ).read_text()


def finished(task, source, timing=None, idea="Fuse it", **judging):
    """A session, and the lineage of its one correct attempt."""
    task = task if isinstance(task, Task) else Task(name="layer", source=task)
    options = SessionOptions(proposer="external", why="", steps=1, budget=1, judge=JudgeOptions(**judging))
    machine = Machine(source="estimated", gpu=TARGETS["H100"], torch="2.11.0", triton="3.6.0")
    evaluation = Evaluation(verdict="correct", message="", checked_on="interpreter", timing=timing)
    attempt = Attempt(
        number=1,
        call=1,
        proposer="external",
        parent=None,
        idea=idea,
        source=source,
        fingerprint="",
        evaluation=evaluation,
    )
    return Session(id=1, task=task, options=options, status="finished", machine=machine), [attempt]
