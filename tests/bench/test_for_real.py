"""`kcopilot bench` as a process, with real workers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kcopilot.agent import View
from kcopilot.bench import bandwidth, task_run
from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator
from tests.agent.helpers import wait_until
from tests.bench.fakes import write_suite


def command(tmp_path, *flags):
    suite = write_suite(tmp_path / "suite", "level1/1_a", "level1/2_b")
    return [sys.executable, "-m", "kcopilot", "bench", suite, "--out", tmp_path / "run", "--json", *flags]


@pytest.mark.slow
def test_a_killed_run_goes_on_where_it_was(tmp_path):
    line = command(tmp_path, "--steps", "3", "--jobs", "2")
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: list(tmp_path.rglob("best.py")))
        finally:
            process.kill()
    report = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    assert report["complete"] and report["levels"][0]["verified"] == 1
    for task in report["tasks"]:
        with View(Path(task["database"]), 1) as view:
            attempts = view.history().attempts
        assert task["session"] == 1 and len({a.fingerprint for a in attempts}) == task["evaluations"]


@pytest.mark.gpu
def test_tasks_side_by_side_are_timed_as_if_alone_against_both_baselines_and_a_copy(tmp_path):
    line = command(tmp_path, "--steps", "2", "--jobs", "2")
    first, second = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["tasks"]
    for task in (first, second):
        assert task["source"] == "measured" and task["win"] and task["over_compile"]
        assert 0.5 < task["copy_share"] < 1.2
    assert first["eager_ms"] == pytest.approx(second["eager_ms"], rel=0.1)


@pytest.mark.slow
def test_the_judge_takes_the_stand_ins_that_time_the_baselines_and_the_copy():
    copy = Task(name="copy", source=bandwidth._COPY_TASK.format(elements=2**20))
    with Evaluator(copy, JudgeOptions()) as evaluator:
        for source in (bandwidth._COPY_KERNEL, copy.source + task_run._AS_IT_IS):
            evaluation = evaluator.remeasure(source)
            assert evaluation.verdict == "no_kernel" and evaluation.timing
