"""Measuring, profiling and running short of memory."""

import shutil
import subprocess
import sys

import pytest

from kcopilot.core.errors import UserError
from kcopilot.evaluation.monitor import read_gpu_state
from tests.evaluation.helpers import open_evaluator, verdict_candidate, verdict_task

pytestmark = pytest.mark.gpu

TASK, RIGHT = verdict_task("leaky_relu"), verdict_candidate("ok_odd_sizes")
GIB = 2**30


def test_a_correct_kernel_gets_both_baselines_an_interval_and_a_profile():
    with open_evaluator(TASK, "gpu", sizes={"ROWS": 32768}) as evaluator:
        evaluation = evaluator.remeasure(RIGHT, wait_for_compile=True)
        deepened = evaluator.deepen(RIGHT, evaluation)
    timing, [kernel] = evaluation.timing, deepened.profile.kernels
    assert timing.interval[0] <= timing.speedup <= timing.interval[1]
    assert timing.compile_ms and timing.peak_memory_bytes >= 32768 * 1001 * 4
    assert (kernel.name, kernel.launches, kernel.spill_bytes) == ("leaky_scale", 1, 0)
    assert read_gpu_state().memory_used_bytes is not None
    if shutil.which("ncu") and not deepened.profile.notes:
        assert kernel.counters.dram_pct and kernel.counters.lines
    else:
        assert "No Nsight Compute data" in deepened.profile.notes[0]


def test_a_time_under_the_roofline_is_flagged():
    first_row = TASK.replace("* self.gain\n", "[:1] * self.gain\n")
    with open_evaluator(first_row, "gpu", sizes={"ROWS": 2**18}) as evaluator:
        evaluation = evaluator.evaluate(RIGHT.replace("x.contiguous()", "x[:1]"))
    assert any("under the roofline" in warning for warning in evaluation.warnings), evaluation


@pytest.mark.slow
def test_checking_fits_in_little_more_than_two_copies_and_says_when_it_cannot():
    """Run it alone: it takes all but 21 GiB of the card, for a task with 4 GiB in and 4 GiB out."""
    hog = (
        f"import torch; held = torch.empty(max(0, torch.cuda.mem_get_info()[0] - {21 * GIB}), "
        "dtype=torch.uint8, device='cuda'); print(flush=True); input()"
    )
    one_pass = TASK.replace(
        "F.leaky_relu(x, self.slope) * self.gain", "F.leaky_relu(x, self.slope).mul_(self.gain)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", hog], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        with pytest.raises(UserError, match="GiB are free"):
            open_evaluator(one_pass, "gpu", sizes={"ROWS": 2**21, "COLS": 1024})
        with open_evaluator(one_pass, "gpu", sizes={"ROWS": 2**20, "COLS": 1024}) as evaluator:
            evaluation = evaluator.evaluate(RIGHT)
        other.kill()
    assert evaluation.verdict == "correct", evaluation.message
    assert any("Another process" in warning for warning in evaluation.warnings)
