"""Builds an export in this process, without the evaluator's check."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from kcopilot.core.session import Session, SessionOptions
from kcopilot.core.task import JudgeOptions, Task, TaskSpec
from kcopilot.export.interface import Interface
from kcopilot.export.package import package_name, write_package
from kcopilot.worker.interface import interface
from kcopilot.worker.tasks import TaskSource
from kcopilot.worker.workloads import outline_workloads

ROOT = Path(__file__).parents[2]
DATA, VERDICTS = Path(__file__).parent / "data", ROOT / "tests" / "verdicts"


def described(name, source, **judging):
    judge = JudgeOptions(**judging)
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
    options = SessionOptions(proposer="external", why="", steps=1, budget=1, judge=judge)
    return Session(id=1, task=Task(name=name, source=source), options=options, status="finished"), spec, found


def write(folder, name, task, kernel, **judging):
    session, spec, found = described(name, task, **judging)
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
