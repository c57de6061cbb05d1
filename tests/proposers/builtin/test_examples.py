import pytest

from kcopilot.core.evaluation import Verdict
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import examples, load_task
from kcopilot.proposers.builtin import drafts
from tests.proposers.builtin.helpers import FEW_BYTES, kernels_in

TWO_KERNELS = {"cross_entropy", "huber_loss"}


@pytest.mark.parametrize("name", examples())
def test_each_example_gets_a_fused_kernel(bench, name):
    task = load_task(name)
    draft = bench.first(task)
    bench.check(task, draft)
    assert kernels_in(draft) == 1 + (name in TWO_KERNELS)
    assert max(map(len, draft.source.splitlines())) <= 110


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_the_evaluator_accepts_each_first_draft(name):
    task = load_task(name)
    with Evaluator(task, JudgeOptions()) as evaluator:
        machine, spec = evaluator.open()
        evaluations = [evaluator.evaluate(draft.source) for draft in drafts(task, spec, machine.gpu, None)]
    assert evaluations
    for evaluation in evaluations:
        assert evaluation.verdict == Verdict.CORRECT, evaluation.message
        assert max(kernel.spill_bytes for kernel in evaluation.profile.kernels if kernel.own) <= FEW_BYTES
