"""Verdicts on backward passes and workloads. Each case is one change to a right candidate."""

import pytest

from tests.evaluation.helpers import BOTH_MACHINES, OneWorker, verdict_candidate, verdict_task

pytestmark = pytest.mark.xdist_group("rmsnorm_training")

TASK, RIGHT = verdict_task("rmsnorm_training"), verdict_candidate("ok_rmsnorm_backward")
SUM, RETURN = "dw = partial.sum(0).to(weight.dtype)", "return dx, dw"
APPLY = "return Norm.apply(x.contiguous(), self.weight)"
IN_BF16 = """terms = dy * torch.nn.functional.rms_norm(x, weight.shape, eps=1e-6)
        dw = torch.zeros_like(weight)
        for row in terms.flatten(0, 1):
            dw += row"""
SIDE_STREAM = """side = Norm.side = getattr(Norm, "side", None) or torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            launch(norm_backward, x, weight, dy, dx, torch.empty_like(partial))
        launch(norm_backward, x, weight, dy, torch.empty_like(x), partial)"""


def case(name, old, new, verdict, *says, quick=False):
    assert old in RIGHT
    marks = [] if quick else [pytest.mark.slow]
    return pytest.param(RIGHT.replace(old, new), verdict, says, id=name, marks=marks)


CASES = [
    case("missing", RETURN, "return dx, None", "wrong", "no gradient for weight", quick=True),
    case("wrong", " - normed * along", "", "wrong", "in the gradient of x"),
    case(
        "sums_in_bf16", SUM, IN_BF16, "wrong", "gradient of weight", "accumulate in float32", "workload long"
    ),
    case(
        "stale", RETURN, "return dx, CACHE.setdefault(0, dw)\n\n\nCACHE = {}", "wrong", "of weight", "stale"
    ),
    case(
        "never_zeroed",
        RETURN,
        "return dx, CACHE.setdefault(0, dw * 0).add_(dw)\n\n\nCACHE = {}",
        "wrong",
        "added to the previous call's",
    ),
    case("overwrites", "dx = torch.empty_like(x)", "dx = dy", "wrong", "overwrites the gradient"),
    case("detached", APPLY, f"{APPLY}.detach()", "wrong", "cut off from autograd, so x, weight"),
    case("renamed", "self.weight", "self.gain", "wrong", "no trainable parameter named weight"),
    case("unmasked", "* rstd, mask=live)", "* rstd)", "wrong"),
    case("raises", SUM, "dw = partial.total()", "crashed", "kernel.py:", "total"),
    case(
        "library_only",
        APPLY,
        "return torch.nn.functional.rms_norm(x, x.shape[-1:], self.weight, 1e-6)",
        "no_kernel",
    ),
    case(
        "even_lengths_only",
        APPLY,
        f"{APPLY} * (1 + x.shape[1] % 2)",
        "wrong",
        "a shape near the workloads (SEQ=",
        "It is right at long, usual, short.",
    ),
    case(
        "keeps_the_first_shape",
        APPLY,
        "self.flat = getattr(self, 'flat', len(x[0]))\n        " + f"{APPLY} * (self.flat / len(x[0]))",
        "wrong",
        "workload usual",
    ),
]


@pytest.fixture(scope="module")
def worker():
    with OneWorker() as shared:
        yield shared


@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_a_right_backward_pass_gets_a_verdict_and_a_time_for_each_workload(worker, machine):
    evaluator = worker.on(TASK, machine, backward=True)
    evaluation = evaluator.remeasure(RIGHT, wait_for_compile=True)
    assert evaluation.verdict == "correct", f"{evaluation.message}\n{evaluation.log}"
    assert [(each.name, each.verdict) for each in evaluation.workloads] == [
        (name, "correct") for name in ("short", "usual", "long", "nearby shape")
    ]
    timing = evaluation.timing
    short, usual, long = timing.workloads
    assert timing.backward and timing.candidate_ms == pytest.approx(
        0.6 * short.candidate_ms + 0.3 * usual.candidate_ms + 0.1 * long.candidate_ms
    )
    assert {kernel.name for kernel in evaluation.profile.kernels if kernel.own} == {
        "norm_forward",
        "norm_backward",
    }
    assert {error.name for error in evaluation.errors} == {"output", "gradient of x", "gradient of weight"}
    assert all(0 < error.error <= error.allowed < 0.05 for error in evaluation.errors)
    for times in [timing, *timing.workloads] if machine == "gpu" else []:
        assert times.interval[0] <= times.speedup <= times.interval[1]
        assert times.compile_interval[0] <= times.compile_ms / times.candidate_ms <= times.compile_interval[1]

    _, spec = evaluator.open()
    assert [workload.inputs[0].shape[1] for workload in spec.workloads] == [16, 64, 512]
    assert "nearby" not in spec.model_dump_json()


@pytest.mark.parametrize(("source", "verdict", "says"), CASES)
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_verdict(worker, machine, source, verdict, says):
    evaluation = worker.on(TASK, machine, backward=True).evaluate(source)
    assert evaluation.verdict == verdict, f"{evaluation.message}\n{evaluation.log}"
    assert all(words in evaluation.message for words in says), evaluation.message


@pytest.mark.gpu
def test_a_backward_pass_on_a_stream_of_its_own_is_invalid(worker):
    source = RIGHT.replace("launch(norm_backward, x, weight, dy.contiguous(), dx, partial)", SIDE_STREAM)
    evaluation = worker.on(TASK, "gpu", backward=True).evaluate(source)
    assert evaluation.verdict == "invalid" and "escapes the timer" in evaluation.message


@pytest.mark.slow
@pytest.mark.parametrize("machine", BOTH_MACHINES)
def test_a_library_may_serve_some_workloads(worker, machine):
    fallback = "if len(x[0]) < 32:\n            return torch.rms_norm(x, x.shape[-1:], self.weight, 1e-6)"
    evaluation = worker.on(TASK, machine).evaluate(RIGHT.replace(APPLY, f"{fallback}\n        {APPLY}"))
    assert evaluation.verdict == "correct", evaluation.message
    assert [each.verdict for each in evaluation.workloads[:3]] == ["no_kernel", "correct", "correct"]
    assert not evaluation.timing.backward
