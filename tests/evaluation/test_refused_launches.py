"""A launch that Triton will not build a kernel for is a build error, at the line of the launch."""

import pytest

from tests.evaluation.helpers import BOTH_MACHINES, OneWorker, verdict_candidate, verdict_task

pytestmark = pytest.mark.xdist_group("leaky_relu")

TASK, RIGHT = verdict_task("leaky_relu"), verdict_candidate("ok_odd_sizes")
BLOCK, GRID = ", BLOCK=4096", "(triton.cdiv(n, 4096),)"
TUNED = "@triton.autotune([triton.Config({'BLOCK': size}) for size in (64, 128)], key=['n'])\n@triton.jit"
CASES = {
    "warps": (BLOCK, f"{BLOCK}, num_warps=12", "build_error", "power of 2"),
    "unknown option": (BLOCK, f"{BLOCK}, warps=4", "build_error", "warps"),
    "missing argument": (BLOCK, "", "build_error", "BLOCK"),
    "argument's type": ("n, self.slope", "n, object()", "build_error", "object"),
    "list as a constant": (BLOCK, ", BLOCK=[4096]", "build_error", "list"),
    "no grid": (f"[{GRID}]", "", "build_error", "Cannot call"),
    "tuned and given": ("@triton.jit", TUNED, "build_error", "BLOCK"),
    "its own fault in a grid": (GRID, "lambda meta: (meta['TILE'],)", "crashed", "TILE"),
}


@pytest.fixture(scope="module")
def worker():
    with OneWorker() as shared:
        yield shared


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_verdict(worker, machine, case):
    old, new, verdict, says = CASES[case]
    source = RIGHT.replace(old, new)
    evaluation = worker.on(TASK, machine).evaluate(source)
    assert evaluation.verdict == verdict, evaluation.message
    assert says in evaluation.message and "kcopilot" not in evaluation.message
    assert "leaky_scale" in source.splitlines()[evaluation.line - 1]
