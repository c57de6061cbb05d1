"""Drafts with a backward pass: outputs and gradients against float64, at other sizes than the traced ones."""

from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kcopilot.analysis.graph_features import task_facts
from kcopilot.core.evaluation import Verdict
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import load_task
from kcopilot.proposers.builtin import drafts, why_nothing
from tests.proposers.builtin.helpers import H100, kernels_in, task_of
from tests.proposers.builtin.test_random_graphs import SIZES, STEPS, tasks

# The sequence is as long as the model is wide, which tempts the generator to confuse the two.
TOKENS = {"inputs": "torch.randn(A, B, C)", "A": 5, "B": 1024, "C": 1024}
OTHER = {"A": 3, "B": 7, "C": 20}
RMS_NORM = """
    h = x.float() if x.dtype != torch.float64 else x
    return self.w * (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + self.eps)).to(x.dtype)
"""
WEIGHT = "self.w, self.eps = nn.Parameter(torch.ones(c)), 1e-6"
GATED = "self.g, self.u, self.d = (nn.Linear(*io, bias=False) for io in [(c, 3 * c)] * 2 + [(3 * c, c)])"
CASES = {
    # One kernel forwards; backwards, one for the input's gradient and partial sums, and one that ends them.
    "rms norm": (3, RMS_NORM, WEIGHT),
    "layer norm": (4, "self.n(x)", "self.n = nn.LayerNorm(c)"),
    "gated mlp": (3, "self.d(F.silu(self.g(x)) * self.u(x))", GATED),
    "pointwise": (2, "F.gelu(x) * x.tanh() / 3", "pass"),
    "softmax": (2, "x.softmax(-1)", "pass"),
    "a bias": (None, "(x + self.w).relu()", WEIGHT),
    "halves": (None, "a, b = x.chunk(2, -1)\nreturn F.silu(a) * b", "pass"),
    "a slice": (None, "x[:, 1:-1].sigmoid()", "pass"),
    "the last token": (None, "torch.cat([x[:, 1:].cos(), x[:, :1]], 1)[:, -2].exp()", "pass"),
    "attention's scores": (None, "q, k = x.chunk(2, -1)\nreturn q @ k.mT / math.sqrt(k.size(-1))", "pass"),
    "a mean": (None, "x.square().mean(1)", "pass"),
    "group norm": (None, "self.n(x.transpose(1, 2))", "self.n = nn.GroupNorm(4, c)"),
    "several results": (
        None,
        "h = x.sin()\nreturn {'b': h * self.w, 'a': (h, h > 0, x.detach() * 2)}",
        WEIGHT,
    ),
}
# The backward passes of these stay with the library, at the sizes that were traced.
WITH_GRADIENTS = [
    step for step in STEPS if not any(word in step for word in ("pool", "conv", "depthwise", "cumprod"))
]


def fused(bench, task, precision="as-written"):
    spec = bench.backward_spec(task, precision)
    found = [draft for draft in drafts(task, spec, H100, None) if "tl.dot" not in draft.source]
    assert found, why_nothing(spec, task)
    return spec, found[0]


QUICK = ("rms norm", "layer norm", "gated mlp", "several results")


@pytest.mark.parametrize(
    "case", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in CASES]
)
def test_gradients_match(bench, case):
    kernels, forward, init = CASES[case]
    task = task_of(forward, init=init, **TOKENS)
    _, draft = fused(bench, task)
    bench.check_backward(task, draft, OTHER)
    assert kernels in (None, kernels_in(draft)), draft.source


def test_the_sum_in_a_weights_gradient_opens_the_gate_of_its_draft(bench):
    spec, draft = fused(bench, task_of("(x * self.w).sigmoid()", init=WEIGHT, **TOKENS))
    assert draft.skill == "fuse-reduction" and task_facts(spec, H100)["reductions"] == 1


def test_a_maximum_finds_its_element_again_in_half_precision(bench):
    task = task_of("(x * 1.1).amax(-1)", "torch.randn(A, B, 1) + torch.arange(C)", A=5, B=1024, C=512)
    bench.check_backward(task, fused(bench, task, "bf16")[1], OTHER, "bfloat16")


def test_the_gated_mlp_multiplies_no_more_often_than_autograd(bench):
    task = task_of(CASES["gated mlp"][1], init=GATED, **TOKENS)
    _, draft = fused(bench, task, "bf16")
    assert draft.source.count("F.linear(") + draft.source.count("torch.matmul(") == 9
    bench.check_backward(task, draft, OTHER, "bfloat16")


@pytest.mark.slow
def test_programs_that_take_several_rows_stay_right_under_every_move(bench):
    task = task_of(RMS_NORM, init=WEIGHT, **TOKENS)
    spec, first = fused(bench, task, "bf16")
    bench.check_backward(task, first, {"A": 1, "B": 601, "C": 5}, "bfloat16")
    moved = drafts(task, spec, H100, first.recipe)
    assert {"pipeline-stages", "tune-warps"} <= {draft.skill for draft in moved}
    for draft in moved:
        bench.check_backward(task, draft, OTHER, "bfloat16")


def test_a_number_with_two_meanings_is_not_guessed_at(bench):
    task = task_of("x.mean(1).sum() + x.mean(2).sum()", **TOKENS)
    spec = bench.backward_spec(task)
    assert drafts(task, spec, H100, None) == []
    assert "two meanings" in why_nothing(spec, task)


def check_random_graph(bench, task, sizes, choice):
    found = drafts(task, spec := bench.backward_spec(task), H100, None)
    assume(found or "two meanings" not in why_nothing(spec, task))
    assert found, why_nothing(spec, task)
    bench.check_backward(task, found[choice % len(found)], sizes)


@pytest.mark.slow
@settings(max_examples=40)
@given(tasks(steps=WITH_GRADIENTS), SIZES, st.integers(0, 5))
def test_random_graphs_have_pytorchs_gradients(bench, task, sizes, choice):
    check_random_graph(bench, task, sizes, choice)


@pytest.mark.slow
def test_the_evaluator_accepts_a_norm_at_several_lengths():
    task = load_task(str(Path(__file__).parents[2] / "verdicts" / "tasks" / "rmsnorm_training.py"))
    with Evaluator(task, JudgeOptions(backward=True)) as evaluator:
        machine, spec = evaluator.open()
        [draft] = drafts(task, spec, machine.gpu, None)
        evaluation = evaluator.evaluate(draft.source)
    assert evaluation.verdict == Verdict.CORRECT, evaluation.message
