"""The GPU judge's control flow, from open to profile. Its times mean nothing here."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import uuid
from pathlib import Path

import pytest

from kcopilot.core.task import JudgeOptions, Task
from kcopilot.evaluation.evaluator import Evaluator
from tests.evaluation.helpers import verdict_candidate, verdict_task

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


class StandInSite:
    def __init__(self):
        self.card = uuid.uuid4().hex

    def connect(self):
        self._worker = subprocess.Popen(
            [sys.executable, "-m", "tests.evaluation.stand_in_gpu"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | {"CUDA_VISIBLE_DEVICES": "", "CUDA_STAND_IN": self.card, "PYTHONPATH": str(ROOT)},
            text=True,
        )
        return self

    def request(self, op, on_stage, **arguments):
        print(json.dumps({"op": op, **arguments}), file=self._worker.stdin, flush=True)
        while "stage" in (reply := json.loads(self._worker.stdout.readline())):
            if on_stage:
                on_stage(reply["stage"])
        assert "result" in reply, reply.get("worker_error", reply)
        return reply["result"]

    def close(self):
        self._worker.communicate()
        for path in Path("/tmp").glob(f"kcopilot-gpu-{self.card}.*"):
            path.unlink()


@contextlib.contextmanager
def evaluator_of(task, **options):
    with Evaluator(Task(name=task, source=verdict_task(task)), JudgeOptions(**options), StandInSite()) as it:
        yield it


def test_one_workload_is_weighed_checked_timed_against_both_baselines_and_profiled():
    right, stages = verdict_candidate("ok_odd_sizes"), []
    with evaluator_of("leaky_relu", sizes={"ROWS": 3}) as evaluator:
        needed, total = evaluator.weigh()
        evaluator.open()
        held = evaluator._request("tensors_held")
        first = evaluator.evaluate(right, on_stage=stages.append, wait_for_compile=True)
        wrong = evaluator.evaluate(right.replace("x * slope", "x"))
        deepened = evaluator.deepen(right, first)
        again = evaluator.remeasure(right, wait_for_compile=True)
        assert evaluator._request("tensors_held") == held
    assert 0 < needed < total
    assert stages == ["build", "check", "time", "profile"]
    assert [each.verdict for each in (first, wrong, again)] == ["correct", "wrong", "correct"], first.message
    for evaluation in (first, again):
        assert evaluation.timing.source == "measured" and evaluation.timing.compile_interval, (
            evaluation.warnings
        )
        assert evaluation.profile.kernels
    assert "No Nsight Compute data" in deepened.profile.notes[0]
    assert [error.name for error in again.errors] == ["output"]


def test_every_workload_of_a_backward_pass_is_timed_after_a_failure_midway():
    right = verdict_candidate("ok_rmsnorm_backward").replace("is_cuda", "is_cpu").replace('"cuda"', '"cpu"')
    apply = "return Norm.apply(x.contiguous(), self.weight)"
    # Right in every trial, and wrong once the lightest workload, which is timed last, is called again.
    tiring = right.replace(
        apply,
        "self.calls = getattr(self, 'calls', 0) + (x.shape[1] == 16)\n"
        f"        {apply} * (1 if self.calls < 8 else 2)",
    )
    with evaluator_of("rmsnorm_training", backward=True, sizes={"BATCH": 1, "WIDTH": 24}) as evaluator:
        evaluator.open()
        held = evaluator._request("tensors_held")
        wrong = evaluator.evaluate(right.replace(" - normed * along", ""))
        failed = evaluator.evaluate(tiring, wait_for_compile=True)
        evaluation = evaluator.remeasure(right, wait_for_compile=True)
        assert evaluator._request("tensors_held") == held
    assert "in the gradient of x" in wrong.message
    assert failed.verdict == "wrong" and "after it had passed the trials" in failed.message, failed.message
    assert "workload short" in failed.message
    assert evaluation.verdict == "correct", evaluation.message
    assert [each.verdict for each in evaluation.workloads] == ["correct"] * 4
    assert evaluation.timing.backward
    assert [each.name for each in evaluation.timing.workloads] == ["short", "usual", "long"]
    assert all(each.compile_ms and each.interval for each in evaluation.timing.workloads), evaluation.warnings
    assert {error.name for error in evaluation.errors} == {"output", "gradient of x", "gradient of weight"}


def test_another_worker_can_have_the_gpu_alone_while_a_candidate_compiles():
    waits_for_the_gpu_in_its_compiler = verdict_candidate("ok_odd_sizes") + textwrap.dedent("""
        import fcntl, os
        from triton.runtime import build

        def compiler(*_):
            with open(f"/tmp/kcopilot-gpu-{os.environ['CUDA_STAND_IN']}.lock") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)

        def prepare(self):
            triton.knobs.build.impl = compiler
            build._build("", "", "", [], [], [], [])

        ModelNew.prepare = prepare
    """)
    with evaluator_of("leaky_relu", sizes={"ROWS": 3}, timeout=20) as evaluator:
        evaluation = evaluator.evaluate(waits_for_the_gpu_in_its_compiler)
    assert evaluation.verdict == "correct", evaluation.message
